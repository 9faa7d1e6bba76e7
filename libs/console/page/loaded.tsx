import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { HOME } from './addresses.js';
import { Trouble } from './fetch-json.js';
import { holdReturn } from './place.js';

interface Props<Data> {
  /** It is called once, since every view is a page of its own. */
  load: () => Promise<Data>;
  children: (data: Data, replace: (data: Data) => void) => ComponentChildren;
}

export function Loaded<Data>({ load, children }: Props<Data>): JSX.Element {
  const [outcome, setOutcome] = useState<{ data: Data } | { error: unknown }>();
  const replace = (data: Data): void => setOutcome({ data });
  const start = (): void => {
    setOutcome(undefined);
    load().then(replace, (error: unknown) => setOutcome({ error }));
  };
  useEffect(start, []);
  useLayoutEffect(() => (outcome ? undefined : holdReturn()), [outcome]);

  if (!outcome)
    return (
      <p class="quiet" role="status">
        Loading…
      </p>
    );
  return 'data' in outcome ? (
    <>{children(outcome.data, replace)}</>
  ) : (
    <TroubleNotice error={outcome.error} retry={start} />
  );
}

export function TroubleNotice({ error: first, retry }: { error: unknown; retry?: () => void }): JSX.Element {
  const [later, setLater] = useState<unknown>();
  const { status = 500, remedy } = first instanceof Trouble ? first : {};
  const error = later ?? first;
  return (
    <div class="notice bad" role="alert">
      <p>{error instanceof Error ? error.message : String(error)}</p>
      {remedy && (
        <button type="button" onClick={() => void remedy.run().catch(setLater)}>
          {remedy.label}
        </button>
      )}
      {retry && !remedy && (status >= 500 || status === 429 || status === 401) && (
        <button onClick={retry}>Try again</button>
      )}
      {retry && status === 404 && <a href={HOME}>Go to the start</a>}
    </div>
  );
}
