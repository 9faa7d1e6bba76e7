import { Frame, Heading, Loaded, NoSuchPage, segments, TroubleNotice } from '@waypost/console/page';
import { render, type ComponentChildren, type JSX } from 'preact';
import { useState } from 'preact/hooks';
import { AuditPage } from './audit-page.js';
import { FILTERS } from './filters.js';
import { MessagePage } from './message/message-page.js';
import { OverviewPage } from './overview/overview-page.js';
import { PartnerPage } from './partners/partner-page.js';
import { PartnersPage } from './partners/partners-page.js';
import { SearchPage } from './search/search-page.js';
import { Session } from './session.js';
import { Tracking } from './tracking.js';

function pageFor(tracking: Tracking): JSX.Element {
  const [section = 'overview', first = '', second = ''] = segments;
  const pages: Record<string, JSX.Element> = {
    'overview/0': <OverviewPage tracking={tracking} />,
    'search/1': <SearchPage tracking={tracking} />,
    'partners/1': <PartnersPage tracking={tracking} />,
    'partners/2': <PartnerPage tracking={tracking} bpId={first} />,
    'audit/1': <AuditPage tracking={tracking} />,
    'inbound/2': <MessagePage tracking={tracking} direction="inbound" bpId="" messageId={first} />,
    'outbound/3': <MessagePage tracking={tracking} direction="outbound" bpId={first} messageId={second} />,
  };
  return pages[`${section}/${segments.length}`] ?? <NoSuchPage />;
}

function SignIn({ session }: { session: Session }): JSX.Element {
  const [error, setError] = useState<unknown>();
  return (
    <>
      <Heading name="Where is my message?" />
      <p>Sign in as an operator to see what became of each message. Payloads are never shown.</p>
      {error !== undefined && <TroubleNotice error={error} />}
      <button class="primary" onClick={() => void session.signIn().catch(setError)}>
        Sign in
      </button>
    </>
  );
}

function Console(): JSX.Element {
  const [aside, setAside] = useState<ComponentChildren>();
  const start = async (): Promise<JSX.Element> => {
    const session = await Session.open();
    const name = await session.userName();
    if (name === undefined) return <SignIn session={session} />;
    setAside(
      <button title={`Signed in as ${name}`} onClick={() => void session.signOut()}>
        Sign out
      </button>,
    );
    return pageFor(await Tracking.open(session));
  };
  return (
    <Frame
      sections={{ Overview: '', Messages: 'search', Partners: 'partners', Audit: 'audit' }}
      search={{
        path: '/search',
        placeholder: 'Reference, file, id or partner',
        form: aside && segments[0] === 'search' ? FILTERS : undefined,
      }}
      aside={aside}
    >
      <Loaded load={start}>{(page) => page}</Loaded>
    </Frame>
  );
}

render(<Console />, document.body);
