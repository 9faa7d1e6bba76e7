import { workerData } from 'node:worker_threads';

const hostPid = Number(workerData);

// A thread of a projection's process. An endless projection keeps the main thread from noticing that the host is gone.
setInterval(() => {
  if (process.ppid !== hostPid) process.kill(process.pid, 'SIGKILL');
}, 1000);
