import type { JSX } from 'preact';
import { addressOf } from './addresses.js';

const MOST_SHOWN = 8;

/** The first few, and the rest on request. */
export function AppList({
  apps,
  environment,
}: {
  apps: { appName: string; appVersion?: string }[];
  environment: string;
}): JSX.Element {
  const links = (some: typeof apps): JSX.Element[] =>
    some.map(({ appName, appVersion }, at) => (
      <>
        {at > 0 && ', '}
        <a href={addressOf('apps', appName, { environment })}>{appName}</a>
        {appVersion && ` ${appVersion}`}
      </>
    ));
  return (
    <>
      {links(apps.slice(0, MOST_SHOWN))}
      {apps.length > MOST_SHOWN && (
        <details>
          <summary>{apps.length - MOST_SHOWN} more</summary>
          {links(apps.slice(MOST_SHOWN))}
        </details>
      )}
    </>
  );
}
