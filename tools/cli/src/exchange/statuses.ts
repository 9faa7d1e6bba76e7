import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { EXIT, Failure } from '../failure.js';
import type { Client } from '../http/client.js';
import type { Values } from '../http/request.js';
import { cell, output, table } from '../output.js';

const LONGEST_PAUSE_MS = 10_000;
const FINAL = new Set(['ACKNOWLEDGED', 'REJECTED', 'BLOCKED', 'WITHDRAWN', 'EXPIRED']);

const event = z.looseObject({ action: z.string(), at: z.string() });

/** Fields that a later exchange adds are kept, and shown. */
export const status = z.looseObject({
  messageId: z.string(),
  direction: z.enum(['outbound', 'inbound']),
  bpId: z.string(),
  status: z.string(),
  storedAt: z.string(),
  events: z.array(event).optional(),
});
export type Status = z.output<typeof status>;

/** Its fields, and then who did what and when. */
export function describeStatus({ events = [], ...fields }: Status): string {
  const described = table(Object.entries(fields).map(([name, value]) => [name, cell(value)]));
  const rows = events.map(({ at, action, subject, name }) => [at, action, cell(subject) || '-', cell(name)]);
  return rows.length > 0 ? `${described}\n\n${table([['AT', 'ACTION', 'SUBJECT', 'NAME'], ...rows])}` : described;
}

/** Asks until the message has a receipt or can get none. Anything but an acknowledgement is a no. */
export async function waitForReceipt(client: Client, path: string, headers: Values): Promise<void> {
  for (let pause = 250; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    const document = await client.get(path, { headers }, status).catch((error: unknown) => {
      if (!(error instanceof Failure)) throw error;
      throw error.reworded(`The message is stored, but its status cannot be read. ${error.message}`);
    });
    if (FINAL.has(document.status) || document.erasedAt) {
      output.result(document, [document.status, cell(document.reason)].filter(Boolean).join(': '));
      if (document.status !== 'ACKNOWLEDGED') process.exitCode = EXIT.no;
      return;
    }
    await sleep(pause);
  }
}
