import { setTimeout as sleep } from 'node:timers/promises';
import { EXIT, Failure } from '../failure.js';
import type { Client } from '../http/client.js';
import { output } from '../output.js';
import { Progress } from '../progress.js';
import { INDEXES, indexList, type Index } from './index-list.js';

const LOOK_EVERY_MS = 500;

const behindIn = (indexes: Index[]): number => indexes.reduce((sum, { behind }) => sum + behind, 0);

/** The host does the work, so it goes on if the command is ended. */
export async function rebuild(client: Client, type: string, wait: boolean): Promise<void> {
  const { indexes: started } = await client.get(`${INDEXES}/rebuild`, { method: 'POST', query: { type } }, indexList);
  if (!wait) return report(newestOf(started), ({ name }) => `${name} is being filled.`);
  const finished = await untilFilled(client, type, newestOf(started));
  const failures = (failed: number): string =>
    failed > 0 ? ` Failed documents: ${failed}; see waypost index status.` : '';
  report(
    finished,
    ({ name, state, aliases, problem = '', failed }) =>
      `${name} ${state === 'LIVE' ? `is live as ${aliases.join(' and ')}.` : `is held. ${problem}`}${failures(failed)}`,
  );
  if (finished.some(({ state }) => state !== 'LIVE')) process.exitCode = EXIT.no;
}

/** The list has each major version's newest index last. */
function newestOf(indexes: Index[]): Index[] {
  return [...new Map(indexes.map((index) => [index.majorVersion, index])).values()];
}

async function untilFilled(client: Client, type: string, started: Index[]): Promise<Index[]> {
  let [indexes, told] = [started, new Set<string>()];
  const progress = new Progress(Math.max(1, behindIn(started)), 0, `${behindIn(started)} changes`);
  try {
    while (indexes.some(({ state }) => state === 'FILLING')) {
      await sleep(LOOK_EVERY_MS);
      const latest = newestOf(
        (await client.get(INDEXES, {}, indexList)).indexes.filter((index) => index.type === type),
      );
      progress.advance(behindIn(indexes) - behindIn(latest));
      indexes = latest;
      const problems = new Set(latest.flatMap(({ state, problem }) => (state === 'FILLING' && problem) || []));
      for (const problem of problems) if (!told.has(problem)) output.notice(`${problem}; the host keeps trying`);
      told = problems;
    }
    return indexes;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    throw new Failure(error.exitCode, error.code, `The rebuild goes on, but cannot be followed. ${error.message}`);
  } finally {
    progress.end();
  }
}

function report(indexes: Index[], textOf: (index: Index) => string): void {
  for (const index of indexes) output.result(index, textOf(index));
}
