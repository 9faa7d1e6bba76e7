import { HOME } from './addresses.js';

const PATIENCE_MS = 60_000;

/** What went wrong, in words for the page. */
export class Trouble extends Error {
  constructor(
    message: string,
    readonly status?: number,
    /** What helps, if trying again does not. */
    readonly remedy?: { label: string; run: () => Promise<void> },
  ) {
    super(message);
  }
}

/** `path` is below the service's context path. */
export async function fetchJson<Body>(path: string, call?: RequestInit): Promise<Body> {
  // With the origin, since a page that was opened with credentials in its address cannot fetch a relative one.
  const url = location.origin + HOME.replace(/\/console$/, '') + path;
  const response = await fetch(url, { ...call, signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => undefined);
  const body = (await response?.json().catch(() => undefined)) as (Body & { detail?: string }) | undefined;
  if (response?.ok && body) return body;
  throw new Trouble(body?.detail ?? 'The service does not answer.', body && response?.status);
}
