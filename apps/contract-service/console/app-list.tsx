import type { JSX } from 'preact';
import { addressOf } from './addresses.js';

const MOST_SHOWN = 8;

interface App {
  appName: string;
  appVersion?: string;
}

export function appLinks(apps: App[], environment: string): JSX.Element[] {
  return apps.map(({ appName, appVersion }, at) => (
    <>
      {at > 0 && ', '}
      <a href={addressOf('apps', appName, { environment })}>{appName}</a>
      {appVersion && ` ${appVersion}`}
    </>
  ));
}

/** The first few, and the rest on request. */
export function AppList({ apps, environment }: { apps: App[]; environment: string }): JSX.Element {
  return (
    <>
      {appLinks(apps.slice(0, MOST_SHOWN), environment)}
      {apps.length > MOST_SHOWN && (
        <details>
          <summary>{apps.length - MOST_SHOWN} more</summary>
          {appLinks(apps.slice(MOST_SHOWN), environment)}
        </details>
      )}
    </>
  );
}
