import { z } from 'zod';
import { TRACKING_API } from '../exchange/routes.js';
import type { Client } from '../http/client.js';
import { cell, output, table } from '../output.js';
import { auditEntry, type AuditEntry } from './audit-entries.js';
import { PAGE } from './search.js';

export interface AuditOptions {
  bpId?: string;
  id?: string;
  subject?: string;
  from?: Date;
  to?: Date;
  limit?: number;
}

const page = z.object({ entries: z.array(auditEntry), next: z.string().optional() });
const HEADINGS = ['AT', 'ACTION', 'SUBJECT', 'NAME', 'PARTNER', 'DIRECTION', 'ID', 'DETAILS'];

/** A list that is saved with `--json` is a record for a restore, so it is whole unless a limit is given. */
export async function listAudit(client: Client, options: AuditOptions): Promise<void> {
  const { limit = output.json ? Infinity : 100 } = options;
  const rows: string[][] = [];
  let count = 0;
  for await (const entry of entriesOf(client, options, Math.min(PAGE, limit + 1))) {
    if (++count > limit) break;
    if (output.json) output.result(entry, '');
    else rows.push(rowOf(entry));
  }
  if (rows.length > 0) output.result({}, table([HEADINGS, ...rows]));
  if (count === 0) output.notice('No entry matches.');
  if (count > limit) output.notice(`These are the newest ${limit}. Raise --limit for more.`);
}

async function* entriesOf(client: Client, options: AuditOptions, size: number): AsyncGenerator<AuditEntry> {
  const { bpId, id, subject, from, to } = options;
  const query = { bpId, messageId: id, subject, from: from?.toISOString(), to: to?.toISOString(), size: String(size) };
  let after: string | undefined;
  do {
    const { entries, next } = await client.get(`${TRACKING_API}/audit`, { query: { ...query, after } }, page);
    yield* entries;
    after = next;
  } while (after);
}

function rowOf({ at, action, subject, name, bpId, direction, messageId, ...details }: AuditEntry): string[] {
  const rest = Object.entries(details).map(([field, value]) => `${field}=${cell(value)}`);
  return [at, action, subject, name, bpId, direction, messageId]
    .map((value) => cell(value) || '-')
    .concat(rest.join(' '));
}
