import { Loaded } from '@waypost/console/page';
import type { JSX } from 'preact';
import type { UnknownApp } from '../src/console/views.js';
import { viewOf } from './addresses.js';
import { AppList } from './app-list.js';

/** Goes with every view of an environment, since none of them can account for these apps. */
export function UnknownApps({ environment }: { environment: string }): JSX.Element {
  return (
    <Loaded load={viewOf<UnknownApp[]>(['environments', environment, 'unknown'])}>
      {(apps) =>
        apps.length > 0 && (
          <div class="notice doubt">
            Deployed without an upload, so their contracts are unknown:{' '}
            <AppList apps={apps} environment={environment} />
          </div>
        )
      }
    </Loaded>
  );
}
