import { fork } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { childrenOf, megabytesOf, type LocalService } from '@waypost/testing';
import { paired, report, type Plan } from '../measure.js';
import type { Probe, Timing } from './quiet-caller.js';

const RAMP_MS = 500;

/** Goes on until it is told to stop, and resolves once it has. */
export type Load = (stop: AbortSignal) => Promise<unknown>;

export interface Scenario {
  abuse: string;
  /** What a quiet caller does meanwhile. */
  probe: Probe;
  abusive: Load;
  /** As many requests, of a kind that harms nobody. */
  benign: Load;
}

export function untilStopped(stop: AbortSignal): Promise<unknown> {
  return sleep(2 ** 30, undefined, { signal: stop }).catch(() => undefined);
}

/** So many clients, each of which starts a request at most every `periodMs`. */
export function clients(count: number, periodMs: number, request: (client: number) => Promise<unknown>): Load {
  return (stop) =>
    Promise.all(
      Array.from({ length: count }, async (_, client) => {
        while (!stop.aborted) await Promise.all([request(client), sleep(periodMs)]);
      }),
    );
}

/** A load that holds something open, such as connections, and gives back how to let go. */
export function holding(open: () => { destroy: () => unknown }[]): Load {
  return async (stop) => {
    const held = open();
    await untilStopped(stop);
    for (const one of held) one.destroy();
  };
}

export function together(...loads: Load[]): Load {
  return (stop) => Promise.all(loads.map((load) => load(stop)));
}

export async function compare({ abuse, probe, abusive, benign }: Scenario, { rounds, seconds }: Plan): Promise<void> {
  const quietCaller = fork(new URL('quiet-caller.ts', import.meta.url));
  let errors = 0;
  const p99Beside = async (load: Load): Promise<number> => {
    const stop = new AbortController();
    const running = load(stop.signal);
    await sleep(RAMP_MS);
    quietCaller.send([probe, seconds]);
    const [timing] = (await once(quietCaller, 'message')) as [Timing];
    errors += timing.errors;
    stop.abort();
    await Promise.all([running, sleep(RAMP_MS)]);
    return timing.p99;
  };
  const pairs = await paired(
    rounds,
    () => p99Beside(abusive),
    () => p99Beside(benign),
  );
  quietCaller.disconnect();
  report(`A quiet caller's p99 beside ${abuse}`, 'ms', pairs, `${errors} errors`);
}

/** Adds up the peaks of the service and of its own processes, which need not have come at once. */
export function reportPeak(what: string, { program }: LocalService, limitMiB: number): void {
  const peak = [program.pid, ...childrenOf(program.pid)].reduce((sum, pid) => sum + megabytesOf(pid, 'VmHWM'), 0);
  console.log(
    `Peak memory of ${what}: ${Math.round(peak)} MB, ${(peak / (limitMiB * 1.048576)).toFixed(2)}x its pod's limit`,
  );
}
