import { readFile } from 'node:fs/promises';
import type { Socket } from 'node:net';

const FRESH_MS = 250;
/** A line of Linux's table of TCP connections: its number, both addresses with their ports, its state and its send queue. */
const CONNECTION = /^ *\d+: \w+:(\w+) \w+:(\w+) \w+ (\w+):/gm;

let table: { readAt: number; queues: Promise<Map<string, string>> } | undefined;

/**
 * A mark that changes when the client takes bytes from the operating system's send queue. That queue holds megabytes,
 * and Node hears of it only when a third is free again, which takes a slow reader minutes. Only Linux tells more.
 */
export async function sendQueueOf({ localPort, remotePort }: Socket): Promise<string | undefined> {
  if (!table || performance.now() - table.readAt > FRESH_MS)
    table = { readAt: performance.now(), queues: readQueues() };
  return (await table.queues).get(`${localPort ?? 0} ${remotePort ?? 0}`);
}

async function readQueues(): Promise<Map<string, string>> {
  const texts = await Promise.all(
    ['tcp', 'tcp6'].map((name) => readFile(`/proc/self/net/${name}`, 'latin1').catch(() => '')),
  );
  const queues = new Map<string, string>();
  for (const [, local = '', remote = '', queue = ''] of texts.join('').matchAll(CONNECTION)) {
    // Clients on different hosts may use the same port. They then share a mark.
    const ports = `${parseInt(local, 16)} ${parseInt(remote, 16)}`;
    queues.set(ports, (queues.get(ports) ?? '') + queue);
  }
  return queues;
}
