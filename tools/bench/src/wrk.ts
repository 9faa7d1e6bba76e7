import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { cpuSecondsOf, scratchFolder, type Program } from '@waypost/testing';
import { median, millisecondsOf, paired, report, type Plan } from './measure.js';
import { syncTime } from './sync-time.js';

export const NEW_ID = 'nnnnnnnn-nnnn-nnnn-nnnn-nnnnnnnnnnnn';
export const CONNECTIONS = 64;
const SCRIPT = fileURLToPath(new URL('requests.lua', import.meta.url));

export interface Load {
  server: { url: string; program: Program };
  requests: string[];
}

let runs = 0;

export function rawRequest(line: string, headers: Record<string, string>, body = ''): string {
  const all = Object.entries({ host: 'bench', ...headers, ...(body && { 'content-length': body.length }) });
  return `${line} HTTP/1.1\r\n${all.map(([name, value]) => `${name}: ${value}\r\n`).join('')}\r\n${body}`;
}

/** Runs of wrk with the same number use the same ids, in the same order. */
export const nextRun = (): number => ++runs;

async function wrk(
  { server, requests }: Load,
  seconds: number,
  connections: number,
  ...args: number[]
): Promise<string> {
  const list = join(scratchFolder(), 'requests.lua');
  writeFileSync(list, `return {${requests.map((request) => JSON.stringify(request)).join(',\n')}}`);
  const flags = ['-t1', `-c${connections}`, `-d${seconds}s`, '--timeout', '10s', '-s', SCRIPT];
  return (await promisify(execFile)('wrk', [...flags, server.url, '--', list, ...args.map(String)])).stdout;
}

/** The seconds that one request takes, among so many. */
export async function secondsEach(load: Load, run: number, count: number): Promise<number> {
  let summary = '';
  const milliseconds = await millisecondsOf(async () => (summary = await wrk(load, 120, CONNECTIONS, run, count)));
  if (summary.includes('requests in')) throw new Error(`Fewer than ${count} requests were answered:\n${summary}`);
  return milliseconds / 1000 / count;
}

export async function runWrk(
  load: Load,
  seconds: number,
  connections = CONNECTIONS,
): Promise<{ count: number; perSecond: number; microseconds: number }> {
  const { server } = load;
  const before = cpuSecondsOf(server.program.pid);
  const stdout = await wrk(load, seconds, connections, nextRun());
  if (/Non-2xx|Socket errors/.test(stdout)) throw new Error(`Some requests failed:\n${stdout}`);
  const count = Number(/(\d+) requests in/.exec(stdout)?.[1]);
  return {
    count,
    perSecond: Number(/Requests\/sec:\s+([\d.]+)/.exec(stdout)?.[1]),
    microseconds: ((cpuSecondsOf(server.program.pid) - before) * 1e6) / count,
  };
}

export async function compareLoads(work: string, { rounds, seconds }: Plan, ours: Load, beside: Load): Promise<void> {
  const pairs = await paired(
    rounds,
    () => runWrk(ours, seconds),
    () => runWrk(beside, seconds),
  );
  const cpu = [0, 1].map((side) => Math.round(median(pairs.map((pair) => pair[side]?.microseconds ?? NaN))));
  const writes = ours.requests.some((request) => request.startsWith('PUT '));
  report(
    work,
    'requests/s',
    pairs.map(([one, other]) => [one.perSecond, other.perSecond]),
    `server CPU ${cpu.join(' against ')} µs a request${writes ? `; ${await syncTime()}` : ''}`,
  );
}
