import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { HOME } from './addresses.js';

interface Props<Data> {
  /** Below `/console/data/`. */
  path: string;
  children: (data: Data) => ComponentChildren;
}

type Outcome<Data> = { data: Data } | { error: string; status?: number };

async function load<Data>(path: string): Promise<Outcome<Data>> {
  try {
    // With the origin, since a page that was opened with credentials in its address cannot fetch a relative one.
    const response = await fetch(`${location.origin}${HOME}/data/${path}`);
    const body = (await response.json()) as Data & { detail?: string };
    return response.ok ? { data: body } : { error: body.detail ?? response.statusText, status: response.status };
  } catch {
    return { error: 'The contract service does not answer.' };
  }
}

export function Loaded<Data>({ path, children }: Props<Data>): JSX.Element {
  const [outcome, setOutcome] = useState<Outcome<Data>>();
  const start = (): void => {
    setOutcome(undefined);
    void load<Data>(path).then(setOutcome);
  };
  useEffect(start, [path]);

  if (!outcome)
    return (
      <p class="quiet" role="status">
        Loading…
      </p>
    );
  if ('data' in outcome) return <>{children(outcome.data)}</>;
  return (
    <div class="notice bad" role="alert">
      <p>{outcome.error}</p>
      {outcome.status === 404 ? (
        <a href={HOME}>See all apps and message types</a>
      ) : (
        <button onClick={start}>Try again</button>
      )}
    </div>
  );
}
