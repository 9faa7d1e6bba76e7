import { z } from 'zod';
import { pathOf, type Client } from '../http/client.js';
import { output, table } from '../output.js';

const WIDEST_DATA = 100;

const item = z.looseObject({
  origin: z.looseObject({ id: z.string(), version: z.string(), modified: z.string() }),
  data: z.looseObject({}),
});
const page = z.object({ items: z.array(item), total: z.number(), next: z.string().optional() });

/** With `--json` it prints each whole item as it comes, and otherwise a table at the end. */
export async function search(client: Client, type: string, q: string, limit: number): Promise<void> {
  const rows: string[][] = [];
  let shown = 0;
  let total: number;
  let after: string | undefined;
  do {
    const query = { q, after, size: String(Math.max(1, limit - shown)) };
    const found = await client.get(`/api/search${pathOf(type)}`, { query }, page);
    for (const one of found.items.slice(0, limit - shown)) {
      if (output.json) output.result(one, '');
      else rows.push(rowOf(one));
      shown++;
    }
    ({ total, next: after } = found);
  } while (after && shown < limit);
  if (rows.length > 0) output.result({}, table([['ID', 'VERSION', 'MODIFIED', 'DATA'], ...rows]));
  if (total === 0) output.notice('Nothing matches.');
  else if (shown === limit && total > shown) output.notice(`${shown} of ${total} are shown; --limit shows more.`);
}

function rowOf({ origin: { id, version, modified }, data }: z.output<typeof item>): string[] {
  const text = JSON.stringify(data);
  return [id, version, modified, text.length > WIDEST_DATA ? `${text.slice(0, WIDEST_DATA - 1)}…` : text];
}
