import type { ServerResponse } from 'node:http';
import type { CallerKey, Wait } from '@waypost/concurrency';

const WAIT = /(?:^|,)\s*wait\s*=\s*"?(\d+)"?\s*(?:[;,]|$)/i;

/** How long a request may wait, which the answer then confirms. What is not understood is ignored, as RFC 7240 asks. */
export function grantWait(
  prefer: string | undefined,
  longestMs: number,
  caller: CallerKey,
  response: ServerResponse,
): Wait | undefined {
  if (prefer === undefined) return undefined;
  const milliseconds = Math.min(Number(WAIT.exec(prefer)?.[1] ?? 0) * 1000, longestMs);
  if (milliseconds === 0) return undefined;
  response.setHeader('preference-applied', `wait=${milliseconds / 1000}`);
  const onGone: Wait['onGone'] = (listener) => (response.destroyed ? listener() : response.once('close', listener));
  return { milliseconds, caller, onGone };
}
