import { stringify } from 'csv-stringify/sync';
import { EXIT, Failure, usage } from '../failure.js';
import type { Client } from '../http/client.js';
import type { Values } from '../http/request.js';
import { output, table } from '../output.js';
import { SENT_API, TRACKING_API } from './routes.js';
import { printStatus, statusPage, type Status } from './statuses.js';

export interface FindOptions extends Partial<
  Record<'bpId' | 'id' | 'status' | 'type' | 'reference' | 'from' | 'to', string>
> {
  topic?: string;
  group?: string;
  scanStatus?: string;
  inbound?: boolean;
  outbound?: boolean;
  limit: number;
  csv?: boolean;
}

const PAGE = 1000;
const TABLE = {
  STORED: 'storedAt',
  DIRECTION: 'direction',
  PARTNER: 'bpId',
  ID: 'messageId',
  TYPE: 'messageType',
  STATUS: 'status',
  REFERENCE: 'partnerExternalReference',
};
const CSV_COLUMNS = [
  ...Object.values(TABLE),
  ...['reason', 'downloadedAt', 'answeredAt', 'erasedAt', 'expiresAt', 'contentType', 'size', 'sha256'],
  ...['topicName', 'groupId', 'partnerTopic', 'scanStatus', 'threat'],
];

export async function find(client: Client, options: FindOptions): Promise<void> {
  if (options.csv && output.json) throw usage('--csv does not go with --json.');
  const found = await search(client, options);
  const shown = found.slice(0, options.limit);
  if (options.csv) {
    // A spreadsheet would run a partner's text that starts like a formula.
    process.stdout.write(stringify(shown, { header: true, columns: CSV_COLUMNS, escape_formulas: true }));
  } else if (output.json) {
    for (const document of shown) output.result(document, '');
  } else if (shown.length > 0) {
    const rows = shown.map((document) => Object.values(TABLE).map((field) => String(document[field] ?? '')));
    output.result({}, table([Object.keys(TABLE), ...rows]));
  }
  if (found.length === 0) output.notice('No message matches.');
  if (found.length > shown.length) output.notice(`These are the newest ${shown.length}. Raise --limit for more.`);
}

/** One id may have been published to several partners, and uploaded too. */
export async function showStatus(client: Client, id: string, bpId?: string): Promise<void> {
  const found = await search(client, { id, bpId, limit: PAGE });
  if (found.length === 0)
    throw new Failure(EXIT.refused, 'MESSAGE_NOT_FOUND', `No message with the id ${id} was found.`);
  for (const [index, document] of found.entries()) {
    if (index > 0 && !output.json) console.log();
    printStatus(document);
  }
}

/** Searches each direction that the options allow and the token may see. A partner sees its own uploads. */
async function search(client: Client, options: FindOptions): Promise<Status[]> {
  const { bpId, from, to, topic, group, scanStatus, limit } = options;
  const [onlyOutbound, onlyInbound] = [options.outbound ?? topic ?? group, options.inbound ?? scanStatus];
  if (onlyOutbound && onlyInbound)
    throw usage('--outbound, --topic and --group do not go with --inbound or --scan-status.');
  const filters = {
    messageId: options.id,
    status: options.status?.toUpperCase(),
    messageType: options.type,
    partnerExternalReference: options.reference,
    from,
    to,
  };
  const query = { ...filters, bpId, topicName: topic, groupId: group, scanStatus: scanStatus?.toUpperCase() };
  const directions = onlyOutbound ? ['outbound'] : onlyInbound ? ['inbound'] : ['outbound', 'inbound'];
  const found: Status[] = [];
  const refusals = new Map<string, Failure>();
  for (const direction of directions) {
    try {
      found.push(...(await pagesOf(client, `${TRACKING_API}/${direction}`, query, {}, limit)));
    } catch (error) {
      if (!(error instanceof Failure) || ![401, 403, 404].includes(error.http?.status ?? 0)) throw error;
      refusals.set(direction, error);
    }
  }
  const [refusal] = refusals.values();
  if (refusal && refusals.size === directions.length) {
    if (onlyOutbound || scanStatus) throw refusal;
    if (!bpId) throw new Failure(refusal.exitCode, refusal.code, `${refusal.message} A partner must give --bp-id.`);
    return pagesOf(client, SENT_API, filters, { 'bp-id': bpId }, limit);
  }
  for (const direction of refusals.keys()) output.notice(`This token may not see ${direction} messages.`);
  return found.sort((one, other) => other.storedAt.localeCompare(one.storedAt));
}

/** Up to one more than `limit`, which shows that there are more. */
async function pagesOf(client: Client, path: string, query: Values, headers: Values, limit: number): Promise<Status[]> {
  const found: Status[] = [];
  let after: string | undefined;
  do {
    const size = String(Math.min(PAGE, limit + 1 - found.length));
    const page = await client.get(path, { query: { ...query, size, after }, headers }, statusPage);
    found.push(...page.messages);
    after = page.next;
  } while (after && found.length <= limit);
  return found;
}
