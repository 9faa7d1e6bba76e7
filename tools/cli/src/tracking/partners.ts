import { z } from 'zod';
import { TRACKING_API } from '../exchange/routes.js';
import { usage } from '../failure.js';
import { pathOf, withJson, type Client } from '../http/client.js';
import { cell, output, table } from '../output.js';

export interface PartnerOptions {
  suspend?: boolean;
  resume?: boolean;
  close?: boolean;
  reopen?: boolean;
  /** Lists the closed partners too. */
  closed?: boolean;
  type?: string[];
  anyType?: boolean;
  /** False removes it, and likewise the next two. */
  quota?: number | false;
  name?: string | false;
  contact?: string | false;
}

const partner = z.looseObject({ bpId: z.string() });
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
/** Columns that stay empty for a partner without a value. */
const IF_SET = { USED: 'inboundBytes', CLOSED: 'closed', TYPES: 'messageTypes', NAME: 'name', CONTACT: 'contact' };

export async function partners(client: Client, bpId: string | undefined, options: PartnerOptions): Promise<void> {
  const change = changeOf(options);
  if (change && !bpId) throw usage('Name the partner to change.');
  if (options.closed && bpId) throw usage('--closed goes with the list. To close a partner, give --close.');
  const found = bpId
    ? [await client.get(`${TRACKING_API}/partners${pathOf(bpId)}`, change ? withJson('PUT', change) : {}, partner)]
    : await all(client, options.closed ? 'true' : undefined);
  const extra = Object.entries(IF_SET).filter(([, field]) => found.some((row) => row[field]));
  const rows = found.map((row) => [
    ...Object.values(TABLE).map((field) => cell(row[field] ?? '-')),
    ...extra.map(([, field]) => cell(row[field] || '')),
  ]);
  if (output.json) for (const row of found) output.result(row, '');
  else output.result({}, table([[...Object.keys(TABLE), ...extra.map(([heading]) => heading)], ...rows]));
}

function changeOf({
  suspend,
  resume,
  close,
  reopen,
  type,
  anyType,
  quota,
  name,
  contact,
}: PartnerOptions): object | undefined {
  const orNull = <Value>(value: Value | false): Value | null => (value === false ? null : value);
  const change = {
    name: orNull(name),
    contact: orNull(contact),
    messageTypes: anyType ? null : type,
    suspended: suspend ?? (resume && false),
    closed: close ?? (reopen && false),
    maxInboundBytes: orNull(quota),
  };
  return Object.values(change).some((value) => value !== undefined) ? change : undefined;
}

async function all(client: Client, closed?: string, after?: string): Promise<Partner[]> {
  const { partners: some, next } = await client.get(`${TRACKING_API}/partners`, { query: { closed, after } }, page);
  return next ? [...some, ...(await all(client, closed, next))] : some;
}
