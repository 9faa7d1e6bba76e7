import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { EXIT, Failure } from '../failure.js';
import { pathOf, type Client } from '../http/client.js';
import type { Values } from '../http/request.js';
import { output, table } from '../output.js';
import { TRACKING_API } from './routes.js';

const LONGEST_PAUSE_MS = 10_000;
const FINAL = new Set(['ACKNOWLEDGED', 'REJECTED', 'BLOCKED', 'WITHDRAWN', 'EXPIRED']);

const status = z
  .object({ messageId: z.string(), status: z.string(), storedAt: z.string() })
  .catchall(z.union([z.string(), z.number()]));
export type Status = z.output<typeof status>;
export const statusPage = z.object({ messages: z.array(status), next: z.string().optional() });

export function printStatus(document: Status): void {
  output.result(document, table(Object.entries(document).map(([name, value]) => [name, String(value)])));
}

export async function withdraw(client: Client, messageId: string, bpId: string): Promise<void> {
  const document = await client.get(
    `${TRACKING_API}/outbound${pathOf(bpId, messageId)}/withdrawal`,
    { method: 'POST' },
    status,
  );
  output.result(document, `${messageId} is withdrawn. None of it was sent to ${bpId}.`);
}

/** Asks until the message has a receipt or can get none. Anything but an acknowledgement is a no. */
export async function waitForReceipt(client: Client, path: string, headers: Values): Promise<void> {
  for (let pause = 250; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    const document = await client.get(path, { headers }, status).catch((error: unknown) => {
      if (!(error instanceof Failure)) throw error;
      throw new Failure(
        error.exitCode,
        error.code,
        `The message is stored, but its status cannot be read. ${error.message}`,
      );
    });
    if (FINAL.has(document.status) || document.erasedAt) {
      output.result(document, [document.status, document.reason].filter(Boolean).join(': '));
      if (document.status !== 'ACKNOWLEDGED') process.exitCode = EXIT.no;
      return;
    }
    await sleep(pause);
  }
}
