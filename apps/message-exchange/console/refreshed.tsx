import { Loaded, TroubleNotice } from '@waypost/console/page';
import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';

interface Props<Data> {
  load: () => Promise<Data>;
  children: (data: Data, refresh: () => void) => ComponentChildren;
}

/** A view whose actions change what it shows. It stays in place while it is loaded again. */
export function Refreshed<Data>({ load, children }: Props<Data>): JSX.Element {
  const [error, setError] = useState<unknown>();
  return (
    <Loaded load={load}>
      {(data, replace) => {
        const show = (fresh: Data): void => {
          replace(fresh);
          // The button that had the focus may be gone.
          setTimeout(() => document.querySelector<HTMLElement>('main [role=status][tabindex]')?.focus());
        };
        const refresh = (): void => {
          setError(undefined);
          load().then(show, setError);
        };
        return error === undefined ? children(data, refresh) : <TroubleNotice error={error} retry={refresh} />;
      }}
    </Loaded>
  );
}
