import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { Inject, Injectable } from '@nestjs/common';
import { SETTINGS } from '@waypost/service';
import type { Settings } from '../settings.js';
import type { ProjectionJob, ProjectionResult } from './projection.js';

const THREADS = 2;
const HEAP_MB = 128;

/**
 * Runs projections on threads of their own. Only ending a thread stops a regular expression that backtracks, or a
 * built-in function that fills the memory, and the service goes on answering meanwhile.
 */
@Injectable()
export class Projector {
  private readonly timeoutMs: number;
  private readonly idle: Worker[] = [];
  private readonly queue: (() => void)[] = [];
  private busy = 0;

  constructor(@Inject(SETTINGS) settings: Settings) {
    this.timeoutMs = settings.searchitem.projectionTimeout;
  }

  async project(job: ProjectionJob): Promise<ProjectionResult> {
    if (this.busy < THREADS) this.busy++;
    else await new Promise<void>((resolve) => this.queue.push(resolve));
    try {
      return await this.runOn(this.idle.pop() ?? (await startWorker()), job);
    } finally {
      const next = this.queue.shift();
      if (next) next();
      else this.busy--;
    }
  }

  private async runOn(worker: Worker, job: ProjectionJob): Promise<ProjectionResult> {
    const overdue = new AbortController();
    const timer = setTimeout(() => overdue.abort(), this.timeoutMs);
    try {
      worker.postMessage(job);
      const [result] = (await once(worker, 'message', { signal: overdue.signal })) as [ProjectionResult];
      this.idle.push(worker);
      return result;
    } catch {
      void worker.terminate();
      return {
        fault: `it takes more than the limit of ${overdue.signal.aborted ? `${this.timeoutMs / 1000} s` : `${HEAP_MB} MB`}`,
      };
    } finally {
      clearTimeout(timer);
    }
  }
}

/** The worker's file lies beside the bundle that holds this one. */
async function startWorker(): Promise<Worker> {
  const worker = new Worker(new URL('projection.worker.js', import.meta.url), {
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
  });
  await once(
    worker.on('error', () => undefined),
    'message',
  );
  return worker;
}
