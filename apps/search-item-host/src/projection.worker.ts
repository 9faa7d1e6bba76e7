import { Worker } from 'node:worker_threads';
import { project, type ProjectionJob } from './index-types/projection.js';

// Ctrl-C reaches the whole group. The host finishes its requests first, and this process ends with it.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => undefined);

/** The number of the job that is running, or 0. */
const running = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
const workerData = { hostPid: process.ppid, running, timeoutMs: Number(process.argv[2]) };
new Worker(new URL('watchdog.worker.js', import.meta.url), { workerData }).unref();

let jobs = 0;
process.on('message', (job: ProjectionJob) => {
  Atomics.store(running, 0, ++jobs);
  void project(job).then((result) => {
    Atomics.store(running, 0, 0);
    process.send?.(result);
  });
});
process.send?.('ready');
