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
export async function fetchBody<Body>(
  path: string,
  read: (response: Response) => Promise<Body>,
  call?: RequestInit,
): Promise<Body> {
  // With the origin, since a page that was opened with credentials in its address cannot fetch a relative one.
  const url = location.origin + HOME.replace(/\/console$/, '') + path;
  const response = await fetch(url, { ...call, signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => undefined);
  const body = response?.ok ? await read(response).catch(() => undefined) : undefined;
  if (body) return body;
  const problem = await jsonOf<{ detail?: string } | undefined>(response).catch(() => undefined);
  throw new Trouble(problem?.detail ?? 'The service does not answer.', problem && response?.status);
}

export async function jsonOf<Body>(response?: Response): Promise<Body> {
  return (await response?.json()) as Body;
}

export function fetchJson<Body>(path: string, call?: RequestInit): Promise<Body> {
  return fetchBody(path, jsonOf<Body>, call);
}
