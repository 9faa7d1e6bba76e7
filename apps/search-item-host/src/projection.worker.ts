import { Worker } from 'node:worker_threads';
import {
  charactersOf,
  JOB_CHARACTERS,
  project,
  type ProjectionJob,
  type ProjectionResult,
} from './index-types/projection.js';

// Ctrl-C reaches the whole group. The host finishes its requests first, and this process ends with it.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => undefined);

/** A job is answered in part once it has taken so long, so that look-ups get their turn. */
const JOB_MS = 200;

/** The number of the projection that is running, or 0. */
const running = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
const workerData = { hostPid: process.ppid, running, timeoutMs: Number(process.argv[2]) };
new Worker(new URL('watchdog.worker.js', import.meta.url), { workerData }).unref();

let count = 0;

async function projectSome({ fields, objects }: ProjectionJob): Promise<ProjectionResult[]> {
  const [results, end]: [ProjectionResult[], number] = [[], performance.now() + JOB_MS];
  let characters = 0;
  for (const object of objects) {
    Atomics.store(running, 0, (count = (count % 2 ** 30) + 1));
    const result = await project(fields, object);
    results.push(result);
    characters += charactersOf(result);
    if (characters > JOB_CHARACTERS || performance.now() > end) break;
  }
  Atomics.store(running, 0, 0);
  return results;
}

process.on('message', (job: ProjectionJob) => void projectSome(job).then((results) => process.send?.(results)));
process.send?.('ready');
