import { Frame, Loaded, NoSuchPage, segments } from '@waypost/console/page';
import { render, type JSX } from 'preact';
import type { Overview } from '../src/console/views.js';
import { environmentAmong, viewOf } from './addresses.js';
import { AppPage } from './app/app-page.js';
import { EnvironmentPage } from './environment/environment-page.js';
import { HistoryPage } from './history.js';
import { HomePage } from './home-page.js';
import { MessageTypePage } from './message-type/message-type-page.js';
import { VersionsPage } from './versions-page.js';

const [section, name, more] = segments;

function pageFor(overview: Overview): JSX.Element {
  const { environments } = overview;
  if (more !== undefined) return <NoSuchPage />;
  switch (section) {
    case undefined:
      return <HomePage overview={overview} />;
    case 'environments':
      return <EnvironmentPage name={environmentAmong(environments, name)} environments={environments} />;
    case 'versions':
      return <VersionsPage environment={environmentAmong(environments, name)} environments={environments} />;
    case 'message-types':
      return name ? (
        <MessageTypePage name={name} environments={environments} />
      ) : (
        <HomePage overview={overview} only="Message types" />
      );
    case 'apps':
      return name ? <AppPage name={name} environments={environments} /> : <HomePage overview={overview} only="Apps" />;
    case 'history':
      return <HistoryPage environments={environments} />;
    default:
      return <NoSuchPage />;
  }
}

render(
  <Frame
    sections={{
      Environments: 'environments',
      Apps: 'apps',
      Types: 'message-types',
      'Who lags': 'versions',
      History: 'history',
    }}
    search={{ path: '', placeholder: 'App, message type or topic' }}
  >
    <Loaded load={viewOf<Overview>(['overview'])}>{pageFor}</Loaded>
  </Frame>,
  document.body,
);
