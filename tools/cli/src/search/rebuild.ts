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
  const { indexes } = await client.get(`${INDEXES}/rebuild`, { method: 'POST', query: { type } }, indexList);
  // The list has each major version's newest index last.
  const inUse = indexes.filter(({ state }) => state !== 'RETIRED');
  const started = [...new Map(inUse.map((index) => [index.majorVersion, index])).values()];
  for (const index of wait ? await untilFilled(client, started) : started) {
    const failures = index.failed > 0 ? ` Failed documents: ${index.failed}; see waypost index status.` : '';
    output.result(index, `${index.name} ${outcomeOf(index)}${failures}`);
    if (wait && index.state !== 'LIVE') process.exitCode = EXIT.no;
  }
}

function outcomeOf({ state, aliases, problem = '' }: Index): string {
  if (state === 'LIVE') return `is live as ${aliases.join(' and ')}.`;
  if (state === 'HELD') return `is held. ${problem}`;
  return state === 'FILLING' ? 'is being filled.' : 'was given up for another index.';
}

async function untilFilled(client: Client, started: Index[]): Promise<Index[]> {
  let [indexes, told] = [started, new Set<string>()];
  const progress = new Progress(Math.max(1, behindIn(started)), 0, `${behindIn(started)} changes`);
  try {
    while (indexes.some(({ state }) => state === 'FILLING')) {
      await sleep(LOOK_EVERY_MS);
      const all = (await client.get(INDEXES, {}, indexList)).indexes;
      const latest = indexes.map(
        (index) => all.find(({ name }) => name === index.name) ?? { ...index, state: 'RETIRED' },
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
