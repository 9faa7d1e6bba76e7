import { z } from 'zod';
import { usage } from '../failure.js';
import { pathOf, type Client } from '../http/client.js';
import { output, table } from '../output.js';
import { TRACKING_API } from './routes.js';

export interface PartnerOptions {
  suspend?: boolean;
  resume?: boolean;
  /** False lifts it. */
  quota?: number | false;
}

const partner = z.object({ bpId: z.string() }).catchall(z.union([z.string(), z.number(), z.boolean()]));
const page = z.object({ partners: z.array(partner), next: z.string().optional() });
type Partner = z.output<typeof partner>;

const TABLE = {
  PARTNER: 'bpId',
  WAITING: 'waiting',
  OVERDUE: 'overdue',
  BYTES: 'waitingBytes',
  OLDEST: 'oldestWaitingAt',
  'LAST POLL': 'lastPollAt',
  'LAST UPLOAD': 'lastUploadAt',
  SUSPENDED: 'suspended',
  QUOTA: 'maxInboundBytes',
};

export async function partners(
  client: Client,
  bpId: string | undefined,
  { suspend, resume, quota }: PartnerOptions,
): Promise<void> {
  const body = JSON.stringify({
    suspended: suspend ?? (resume && false),
    maxInboundBytes: quota === false ? null : quota,
  });
  const change = body === '{}' ? undefined : { method: 'PUT', headers: { 'content-type': 'application/json' }, body };
  if (change && !bpId) throw usage('Name the partner to change.');
  const found = bpId
    ? [await client.get(`${TRACKING_API}/partners${pathOf(bpId)}`, change ?? {}, partner)]
    : await all(client);
  const rows = found.map((row) => Object.values(TABLE).map((field) => String(row[field] ?? '-')));
  if (output.json) for (const row of found) output.result(row, '');
  else output.result({}, table([Object.keys(TABLE), ...rows]));
}

async function all(client: Client, after?: string): Promise<Partner[]> {
  const { partners: some, next } = await client.get(`${TRACKING_API}/partners`, { query: { after } }, page);
  return next ? [...some, ...(await all(client, next))] : some;
}
