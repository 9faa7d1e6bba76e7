import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { findProgram, stopAll } from '@waypost/testing';
import { z } from 'zod';
import { startCluster, type Cluster } from './cluster.js';
import { consumeEvents } from './events.js';
import { Ledger } from './ledger.js';
import { PARTNERS, Traffic } from './traffic.js';

const DIRECTIONS = ['inbound', 'outbound'] as const;
const TRICKLE_MS = 1000;
/** Longer than a dead replica's claims and locks last. */
const QUIET_MS = 40_000;

const count = (usual: number): z.ZodType<number> => z.coerce.number().int().min(1).default(usual);
const flag = { type: 'string' } as const;
const options = z
  .object({ messages: count(50_000), rounds: count(3), minutes: count(20) })
  .parse(parseArgs({ options: { messages: flag, rounds: flag, minutes: flag } }).values);

/** A short drill has fewer, or what they send during the faults would outnumber its messages. */
const WRITERS = options.messages < 50_000 ? 32 : 256;

/** Each fault strikes while its own share of the messages is being sent. Should it outlast them, a trickle goes on. */
async function sendThroughFaults({ faults }: Cluster, traffic: Traffic): Promise<void> {
  const schedule = Array.from({ length: options.rounds }, () => Object.entries(faults)).flat();
  let started = 0;
  for (const [index, [name, fault]] of schedule.entries()) {
    const goal = Math.round((options.messages * (index + 1)) / schedule.length);
    const strikeAt = started + (goal - started) / 3;
    const mended = new AbortController();
    const write = async (_: unknown, writer: number): Promise<void> => {
      while (started < goal) await traffic.sendOne(started++ % 2 ? 'inbound' : 'outbound');
      while (!mended.signal.aborted)
        await traffic.sendOne(writer % 2 ? 'inbound' : 'outbound').then(() => sleep(TRICKLE_MS));
    };
    const writers = Array.from({ length: WRITERS }, write);
    while (started < strikeAt) await sleep(5);
    console.log(`${String(started).padStart(7)} sent in ${Math.round(process.uptime())} s: ${name}`);
    await Promise.all([fault().then(() => mended.abort()), ...writers]);
  }
}

/** Waits until all has arrived, or nothing more does. Then it asks for the rest by id, to tell lost from skipped. */
async function settle(ledger: Ledger, traffic: Traffic): Promise<void> {
  let [outstanding, movedAt] = [ledger.where((sent) => !Ledger.isSettled(sent)), Date.now()];
  while (outstanding.length > 0 && Date.now() - movedAt < QUIET_MS) {
    await sleep(500);
    const left = outstanding.filter(([, sent]) => !Ledger.isSettled(sent));
    if (left.length < outstanding.length) [outstanding, movedAt] = [left, Date.now()];
  }
  for (const [id, sent] of ledger.where(({ intact }) => intact === undefined)) await traffic.download(id, sent);
  for (const direction of DIRECTIONS) await traffic.readFinalStatuses(direction);
}

/** Gives what is left behind, of which there must be nothing. */
async function drill(ledger: Ledger): Promise<Record<string, number>> {
  const missing = ['java', 'mvn', 'kcat', 'minio', 'clamd'].filter((program) => !findProgram(program));
  if (missing.length > 0) throw new Error(`The drill needs ${missing.join(' and ')} on PATH.`);
  const cluster = await startCluster();
  const traffic = new Traffic(cluster, ledger);
  consumeEvents(cluster.broker, ledger);
  const readers = [undefined, ...PARTNERS].map((bpId) => traffic.follow(bpId));
  readers.push(...DIRECTIONS.map((direction) => traffic.followChanges(direction)));
  const overdue = sleep(options.minutes * 60_000).then(() =>
    Promise.reject(new Error(`The drill took over ${options.minutes} minutes.`)),
  );
  await Promise.race([sendThroughFaults(cluster, traffic).then(() => settle(ledger, traffic)), overdue, ...readers]);
  if (!ledger.statuses.has(503) || ledger.brokenConnections === 0)
    throw new Error('The faults had no effect on the clients.');
  if (cluster.deadlocks() > 0) throw new Error(`PostgreSQL found ${cluster.deadlocks()} deadlocks.`);
  if (ledger.withdrawals.inTime === 0) throw new Error('No withdrawal was in time.');
  if (Object.values(ledger.counts).includes(0)) throw new Error('There was no resumable upload, or no copy.');
  return cluster.leftovers();
}

const ledger = new Ledger();
const outcome = await drill(ledger).catch(String);
const [broke, leftovers] = typeof outcome === 'string' ? [outcome, {}] : [undefined, outcome];
const faults = Object.entries({ ...ledger.faults(), ...leftovers });
console.log(`\n${ledger.where(() => true).length} acknowledged in ${Math.round(process.uptime())} s`);
console.log(`answers by status: ${[...ledger.statuses].map(([status, times]) => `${status}: ${times}`).join(', ')}`);
console.log(`withdrawals: ${ledger.withdrawals.inTime} in time, ${ledger.withdrawals.tooLate} too late`);
const extensions = ledger.where(({ extended = false }) => extended).length;
console.log(
  `${ledger.counts.resumableUploads} resumable uploads, ${extensions} extensions, ${ledger.counts.copies} copies`,
);
console.log(`broken connections: ${ledger.brokenConnections}`);
for (const [name, found] of faults) console.log(`${found} ${name}`);
if (broke) console.error(broke);
await stopAll();
process.exit(broke || faults.some(([, found]) => found > 0) ? 1 : 0);
