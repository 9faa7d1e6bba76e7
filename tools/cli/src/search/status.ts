import { z } from 'zod';
import { pathOf, type Client } from '../http/client.js';
import { output, table } from '../output.js';
import { INDEXES, indexList, type Index } from './index-list.js';

const failure = z.looseObject({ id: z.string(), version: z.string(), cause: z.string() });
const failurePage = z.object({ documents: z.array(failure), next: z.string().optional() });
type Failure = z.output<typeof failure>;

const HEADINGS = ['TYPE', 'VERSION', 'STATE', 'BEHIND', 'LAG', 'FAILED', 'ALIASES', 'INDEX'];

export async function showStatus(client: Client, limit: number): Promise<void> {
  const { indexes } = await client.get(INDEXES, {}, indexList);
  if (!output.json) output.result({}, table([HEADINGS, ...indexes.map(rowOf)]));
  for (const index of indexes) {
    const failures = index.failed > 0 ? await failuresOf(client, index.name, limit) : [];
    const lines = [
      ...(index.problem ? [index.problem] : []),
      ...failures.map(({ id, version, cause }) => `${id} at version ${version}: ${cause}`),
      ...(index.failed > failures.length ? [`${index.failed - failures.length} more; --limit shows them.`] : []),
    ];
    if (output.json || lines.length > 0)
      output.result({ ...index, failures }, [`\n${index.name}`, ...lines].join('\n  '));
  }
}

function rowOf({
  type,
  majorVersion,
  minorVersion,
  state,
  behind,
  lagSeconds,
  failed,
  aliases,
  name,
}: Index): string[] {
  const version = `${majorVersion}.${minorVersion}`;
  return [type, version, state, behind, `${lagSeconds} s`, failed, aliases.join(', ') || '-', name].map(String);
}

async function failuresOf(client: Client, index: string, size: number, after?: string): Promise<Failure[]> {
  if (size === 0) return [];
  const call = { query: { size: String(size), after }, also: [404] };
  // An index that has just been replaced is 404.
  const page = failurePage.or(
    z.object({ code: z.literal('NOT_FOUND') }).transform(() => failurePage.parse({ documents: [] })),
  );
  const { documents, next } = await client.get(INDEXES + pathOf(index, 'failures'), call, page);
  return next ? [...documents, ...(await failuresOf(client, index, size - documents.length, next))] : documents;
}
