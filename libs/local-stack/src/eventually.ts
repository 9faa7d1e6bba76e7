import { setTimeout as sleep } from 'node:timers/promises';
import { LaunchError } from './launch-error.js';

type Nothing = undefined | null | false;

/** Asks until there is an answer. What `probe` throws ends the wait. */
export async function eventually<Result>(
  what: string,
  probe: () => Result | Nothing | Promise<Result | Nothing>,
  seconds = 60,
): Promise<Result> {
  const deadline = Date.now() + seconds * 1000;
  do {
    const result = await probe();
    if (result) return result;
    await sleep(50);
  } while (Date.now() < deadline);
  throw new LaunchError(`After ${seconds} s, still waiting until ${what}.`);
}
