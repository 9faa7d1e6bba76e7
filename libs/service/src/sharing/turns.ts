import { setImmediate as nextRound } from 'node:timers/promises';
import { FairSlots } from './fair-slots.js';

const eventLoop = new FairSlots(1);

/**
 * Long computations wait for this before each short step. In one round of the event loop only one of them takes a step,
 * so a quick request waits for that step alone, however many computations are under way.
 */
export function takeTurn(caller: string): Promise<void> {
  return eventLoop.run(caller, () => nextRound());
}
