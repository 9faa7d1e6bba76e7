import { Worker } from 'node:worker_threads';
import { project, type ProjectionJob } from './index-types/projection.js';

// Ctrl-C reaches the whole group. The host finishes its requests first, and this process ends with it.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => undefined);
new Worker(new URL('watchdog.worker.js', import.meta.url), { workerData: process.ppid }).unref();
process.on('message', (job: ProjectionJob) => void project(job).then((result) => process.send?.(result)));
process.send?.('ready');
