import { fork, type ChildProcess } from 'node:child_process';
import { Inject, Injectable } from '@nestjs/common';
import { CallerKey, FairSlots } from '@waypost/concurrency';
import { SETTINGS } from '@waypost/service';
import { problem } from '../problems.js';
import type { Settings } from '../settings.js';
import { charactersOf, JOB_CHARACTERS, type Fields, type ProjectionJob, type ProjectionResult } from './projection.js';

const WORKERS = 3;
/** One fewer, so that no index type can occupy them all. */
const WORKERS_FOR_A_TYPE = 2;
const HEAP_MB = 128;
/** A projection's time is its processor time. This many times as long on the clock ends it too. */
const CLOCK_FACTOR = 10;
/** How V8 ends a process that has no memory left. */
const OUT_OF_MEMORY: (NodeJS.Signals | null)[] = ['SIGABRT', 'SIGTRAP', 'SIGILL'];

export type Project = (fields: Fields, object: string) => Promise<ProjectionResult>;

/** The results for the first objects of a job, or why its process has ended. */
type Reply = [ProjectionResult, ...ProjectionResult[]] | { fault: string };

/**
 * Runs projections in processes of their own. Only a kill stops a regular expression that backtracks, and a built-in
 * function that fills the memory would take a thread's whole process down with it.
 */
@Injectable()
export class Projector {
  private readonly timeoutMs: number;
  private readonly maxWaiting: number;
  private readonly idle: ChildProcess[] = [];
  private readonly workers = new FairSlots(WORKERS, { each: WORKERS_FOR_A_TYPE });

  constructor(@Inject(SETTINGS) settings: Settings) {
    this.timeoutMs = settings.searchitem.projectionTimeout;
    this.maxWaiting = settings.searchitem.maxWaitingProjections;
  }

  /**
   * Runs `lookUp` once a process is free for it, so that one that waits has not loaded its object yet. The index types
   * take turns, so that one with heavy projections does not hold up the others.
   */
  async inTurn<Result>(type: string, lookUp: (project: Project) => Promise<Result>): Promise<Result> {
    if (this.workers.waiting(CallerKey.task(type)) >= this.maxWaiting)
      throw problem('TOO_MANY_PROJECTIONS', `The limit of ${this.maxWaiting} waiting projections is reached.`);
    return this.workers.run(CallerKey.task(type), () =>
      lookUp(async (fields, object) => {
        const reply = await this.project({ fields, objects: [object] });
        return Array.isArray(reply) ? reply[0] : reply;
      }),
    );
  }

  /** Gives a result for each object, in order, some at a time. It takes turns with look-ups, as one more type. */
  async *projectEach(fields: Fields, objects: string[]): AsyncGenerator<ProjectionResult[]> {
    const run = (some: string[]): Promise<Reply> =>
      this.workers.run(CallerKey.task('for an index'), () => this.project({ fields, objects: some }));
    for (let done = 0; done < objects.length;) {
      const rest = objects.slice(done);
      const reply = await run(rest);
      const results = Array.isArray(reply) ? reply : rest.length === 1 ? [reply] : await untilFatal(rest, run);
      done += results.length;
      yield results;
    }
  }

  private async project(job: ProjectionJob): Promise<Reply> {
    const worker = this.idle.pop();
    return this.runOn(worker?.connected ? worker : await startWorker(this.timeoutMs), job);
  }

  private async runOn(worker: ChildProcess, job: ProjectionJob): Promise<Reply> {
    const reply = replyOf(worker);
    // The time counts from when the worker has the whole job, since sending it depends on how busy this process is.
    await new Promise((resolve) => worker.send(job, resolve));
    const timer = setTimeout(() => worker.kill('SIGKILL'), CLOCK_FACTOR * this.timeoutMs);
    const result = await reply.finally(() => clearTimeout(timer));
    if (result && !worker.killed) this.idle.push(worker);
    if (result) return result;
    if (worker.killed || worker.signalCode === 'SIGALRM')
      return { fault: `it takes more than the limit of ${this.timeoutMs / 1000} s` };
    if (OUT_OF_MEMORY.includes(worker.signalCode)) return { fault: `it takes more than the limit of ${HEAP_MB} MB` };
    throw problem('PROJECTOR_UNAVAILABLE', 'The process of the projection was ended from outside.');
  }
}

/** A process that has ended does not say on which object, so they are tried one by one, up to that one. */
async function untilFatal(objects: string[], run: (some: string[]) => Promise<Reply>): Promise<ProjectionResult[]> {
  const results: ProjectionResult[] = [];
  let characters = 0;
  for (const object of objects) {
    const reply = await run([object]);
    if (!Array.isArray(reply)) return [...results, reply];
    results.push(reply[0]);
    if ((characters += charactersOf(reply[0])) > JOB_CHARACTERS) break;
  }
  return results;
}

/** The worker's file lies beside the bundle that holds this one. It gets none of the service's secrets. */
async function startWorker(timeoutMs: number): Promise<ChildProcess> {
  const options = { execArgv: [`--max-old-space-size=${HEAP_MB}`], env: {} };
  const worker = fork(new URL('projection.worker.js', import.meta.url), [String(timeoutMs)], {
    ...options,
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  if (await replyOf(worker.on('error', () => undefined))) return worker;
  throw problem('PROJECTOR_UNAVAILABLE', 'No process could be started for the projection.');
}

/** Nothing, if it ends instead. */
function replyOf(worker: ChildProcess): Promise<Reply | undefined> {
  return new Promise((resolve) => {
    const settle = (reply?: Reply): void => {
      worker.off('message', settle).off('close', ended);
      resolve(reply);
    };
    const ended = (): void => settle();
    worker.on('message', settle).on('close', ended);
  });
}
