import type { IncomingMessage } from 'node:http';
import { setImmediate as nextRound, setTimeout as sleep } from 'node:timers/promises';
import { CallerKey } from './caller-key.js';
import { FairSlots } from './fair-slots.js';

const eventLoop = new FairSlots(1);
/** Long enough for a quick request's way to the database and back. */
const REST_MS = 2;
/** So that a stream of requests leaves the computations this much between two rests. */
const WORK_MS = 1;

let requestArrived = false;
let restedAt = 0;

export function noteRequest(): void {
  requestArrived = true;
}

/**
 * Long computations wait for this before each short step. In one round of the event loop only one of them takes a step.
 * A request needs several rounds, so when one has arrived they all rest for a moment, and it waits for one step alone.
 */
export function takeTurn(caller: CallerKey): Promise<void> {
  return eventLoop.run(caller, async () => {
    await nextRound();
    if (!requestArrived || performance.now() - restedAt < WORK_MS) return;
    await sleep(REST_MS);
    [requestArrived, restedAt] = [false, performance.now()];
  });
}

/** For reading the body of a refused request. All whose caller is unknown count as one. */
export function takeTurnToDiscard({ user }: IncomingMessage & { user?: { subject?: string } }): Promise<void> {
  return takeTurn(CallerKey.lane(CallerKey.client(user?.subject ?? ''), 'refused'));
}
