import type { ServerResponse } from 'node:http';

const WAIT = /(?:^|,)\s*wait\s*=\s*"?(\d+)"?\s*(?:[;,]|$)/i;

/** How long a request may wait, which the answer then confirms. What is not understood is ignored, as RFC 7240 asks. */
export function grantWait(prefer: string | undefined, longestMs: number, response: ServerResponse): number {
  if (prefer === undefined) return 0;
  const milliseconds = Math.min(Number(WAIT.exec(prefer)?.[1] ?? 0) * 1000, longestMs);
  if (milliseconds > 0) response.setHeader('preference-applied', `wait=${milliseconds / 1000}`);
  return milliseconds;
}
