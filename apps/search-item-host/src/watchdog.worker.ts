import { workerData } from 'node:worker_threads';

// A thread of a projection's process, since an endless projection keeps the main thread from noticing anything.
const { hostPid, running, timeoutMs } = workerData as { hostPid: number; running: Int32Array; timeoutMs: number };

function now(): { clockMs: number; processorMs: number } {
  const { user, system } = process.cpuUsage();
  return { clockMs: performance.now(), processorMs: (user + system) / 1000 };
}

let watched = { job: 0, ...now() };
setInterval(() => {
  if (process.ppid !== hostPid) process.kill(process.pid, 'SIGKILL');
  const [job, { clockMs, processorMs }] = [Atomics.load(running, 0), now()];
  if (job === 0 || job !== watched.job) watched = { job, clockMs, processorMs };
  // The clock alone would count the time that other processes take, and the processor that of parallel threads.
  if (Math.min(clockMs - watched.clockMs, processorMs - watched.processorMs) > timeoutMs)
    process.kill(process.pid, 'SIGALRM');
}, 100);
