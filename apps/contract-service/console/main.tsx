import { render, type JSX } from 'preact';
import type { Overview } from '../src/console/views.js';
import { HOME, parameter } from './addresses.js';
import { AppPage } from './app-page.js';
import { EnvironmentPage } from './environment/environment-page.js';
import { HomePage } from './home-page.js';
import { Loaded } from './loaded.js';
import { MessageTypePage } from './message-type-page.js';

const [, section, name = ''] = location.pathname.slice(HOME.length).split('/').map(decodeURIComponent);

function pageFor(overview: Overview): JSX.Element {
  const { environments } = overview;
  if (section === 'environments') return <EnvironmentPage name={name.toUpperCase()} environments={environments} />;
  if (section === 'message-types') return <MessageTypePage name={name} environments={environments} />;
  return section === 'apps' ? <AppPage name={name} /> : <HomePage overview={overview} />;
}

render(
  <>
    <a class="skip" href="#content">
      Skip to the content
    </a>
    <header>
      <a class="brand" href={HOME}>
        <img src={`${HOME}/assets/icon.svg`} alt="" width="22" height="22" /> Waypost contracts
      </a>
      <form role="search" action={HOME}>
        <input
          type="search"
          name="q"
          aria-label="Search"
          placeholder="App, message type or topic"
          defaultValue={parameter('q')}
        />
        <button>Search</button>
      </form>
    </header>
    <main id="content" tabIndex={-1}>
      <Loaded path="overview">{pageFor}</Loaded>
    </main>
  </>,
  document.body,
);
