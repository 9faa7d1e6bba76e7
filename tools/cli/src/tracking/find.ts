import { writeFile } from 'node:fs/promises';
import { z } from 'zod';
import { describeStatus, status, type Status } from '../exchange/statuses.js';
import { usage } from '../failure.js';
import type { Client } from '../http/client.js';
import { cell, output, table } from '../output.js';
import { notFound, statusPath } from './locate.js';
import { PAGE, search, type Search } from './search.js';

export interface FindOptions extends Search {
  csv?: boolean;
  xlsx?: string;
  inside?: boolean;
}

const TABLE = {
  STORED: 'storedAt',
  DIRECTION: 'direction',
  PARTNER: 'bpId',
  ID: 'messageId',
  TYPE: 'messageType',
  STATUS: 'status',
  REFERENCE: 'partnerExternalReference',
};
/** Columns that are shown only if some message has a value for them. */
const IF_SET = { FILE: 'fileName', 'COPY OF': 'copyOf', ERASED: 'erasedAt' };

export async function find(client: Client, options: FindOptions): Promise<void> {
  if (options.csv && output.json) throw usage('--csv does not go with --json.');
  if (options.text?.trim() === '') throw usage('The text is empty. If it comes from a variable, that is not set.');
  const exact = await exactMatches(client, options);
  if (exact.length > 0) output.notice('These have exactly this reference or id. Add --inside to search inside texts.');
  const found = exact.length > 0 ? exact : (await search(client, options)).found;
  const shown = found.slice(0, options.limit);
  if (options.xlsx !== undefined) {
    const { xlsxOf } = await import('@waypost/spreadsheets');
    await writeFile(options.xlsx, Buffer.from(await (await xlsxOf(shown)).arrayBuffer()));
    output.result({ file: options.xlsx, messages: shown.length }, `Saved ${shown.length} in ${options.xlsx}.`);
  } else if (options.csv) {
    const { csvOf } = await import('@waypost/spreadsheets');
    process.stdout.write(csvOf(shown));
  } else if (output.json) {
    for (const document of shown) output.result(document, '');
  } else if (shown.length > 0) {
    const extra = Object.entries(IF_SET).filter(([, field]) => shown.some((document) => document[field]));
    const columns = [...Object.entries(TABLE), ...extra];
    const rows = shown.map((document) => columns.map(([, field]) => cell(document[field])));
    output.result({}, table([columns.map(([heading]) => heading), ...rows]));
  }
  if (found.length === 0) output.notice('No message matches.');
  if (found.length > shown.length) output.notice(`These are the newest ${shown.length}. Raise --limit for more.`);
}

/** These come from an index, so they are tried before the search that reads every message. */
async function exactMatches(client: Client, { text, inside, ...filters }: FindOptions): Promise<Status[]> {
  if (text === undefined || inside || filters.id || filters.reference) return [];
  const field = z.guid().safeParse(text.trim()).success ? 'id' : 'reference';
  return (await search(client, { ...filters, [field]: text.trim() })).found;
}

/** One id may have been published to several partners, and uploaded too. */
export async function showStatus(client: Client, id: string, bpId?: string): Promise<void> {
  const { found, internal } = await search(client, { id, bpId, limit: PAGE });
  if (found.length === 0) throw notFound(id);
  for (const [index, listed] of found.entries()) {
    // A list leaves out the events.
    const document = internal ? await client.get(statusPath(listed), {}, status) : listed;
    output.result(document, `${index > 0 ? '\n' : ''}${describeStatus(document)}`);
  }
}
