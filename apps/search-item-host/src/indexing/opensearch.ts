import { createHash } from 'node:crypto';
import type { Client } from '@opensearch-project/opensearch';
import { z } from 'zod';
import type { Mapping } from '../index-types/mapping.js';
import type { OpenSearchSettings } from './opensearch-settings.js';

const LONGEST_ID_BYTES = 512;
const LONGEST_CAUSE = 500;
/** How long OpenSearch remembers a deletion, and so refuses an older write that comes late. */
const DELETIONS_KEPT = '1h';
/** An index whose shards are away holds up the others for this long. */
const SHARD_WAIT = '5s';

/** Without a document, a deletion. */
export interface Operation {
  id: string;
  version: string;
  document?: string;
}

export interface AliasMove {
  alias: string;
  from: string[];
}

class TooLarge extends Error {}

export interface ExistingIndex {
  name: string;
  uuid: string;
  aliases: string[];
}

const refusal = z.object({ type: z.string(), reason: z.string().nullish() });
const failure = refusal.extend({ caused_by: refusal.optional() });
const bulkAnswer = z.object({
  items: z.array(z.record(z.string(), z.object({ status: z.number(), error: failure.optional() }))),
});
const listing = z.record(
  z.string(),
  z.object({ aliases: z.looseObject({}).default({}), settings: z.object({ index: z.object({ uuid: z.string() }) }) }),
);

/** The package is loaded here, so that a host without an index does not pay for it. */
export async function openClient({
  url,
  username,
  password = '',
  caFile,
  timeout,
}: OpenSearchSettings): Promise<Client> {
  const { Client } = await import('@opensearch-project/opensearch');
  const auth = username === undefined ? undefined : { username, password };
  return new Client({ node: url, auth, ssl: { ca: caFile }, requestTimeout: timeout, maxRetries: 0 });
}

/** What the indexer asks of OpenSearch. Its errors hold a message only, since the client's would log the documents. */
export class OpenSearch {
  constructor(
    private readonly client: Client,
    private readonly settings: OpenSearchSettings,
    private readonly stopping: AbortSignal,
  ) {}

  async indexes(): Promise<ExistingIndex[]> {
    const query = { index: `${this.settings.indexPrefix}-*`, expand_wildcards: 'all' as const };
    const found = await this.ask(this.client.indices.get({ ...query, filter_path: '*.aliases,*.settings.index.uuid' }));
    return Object.entries(listing.parse(found)).map(([name, { aliases, settings }]) => ({
      name,
      uuid: settings.index.uuid,
      aliases: Object.keys(aliases).sort(),
    }));
  }

  async create(index: string, { mappings, settings }: Mapping): Promise<void> {
    const body: object = { mappings, settings: { 'index.gc_deletes': DELETIONS_KEPT, ...settings } };
    await this.ask(this.client.indices.create({ index, body, timeout: SHARD_WAIT }));
  }

  async delete(index: string): Promise<void> {
    await this.ask(this.client.indices.delete({ index, ignore_unavailable: true }));
  }

  async count(index: string): Promise<number> {
    return (await this.ask(this.client.count({ index }))).count;
  }

  /** In one step, and only when all that was written to the index can be found. */
  async moveAliases(moves: AliasMove[], to: string): Promise<void> {
    const { _shards: shards } = await this.ask(this.client.indices.refresh({ index: to }));
    if (!shards.successful || shards.failed > 0) throw new Error(`OpenSearch could not refresh ${to}.`);
    const actions = moves.flatMap(({ alias, from }) => [
      ...from.map((index) => ({ remove: { index, alias } })),
      { add: { index: to, alias } },
    ]);
    await this.ask(this.client.indices.updateAliases({ body: { actions } }));
  }

  /** Gives, for each operation, why its document was refused. One that is no newer than what the index has counts as done. */
  async bulk(index: string, operations: Operation[]): Promise<(string | undefined)[]> {
    try {
      return operations.length === 0 ? [] : await this.sendBulk(index, operations);
    } catch (error) {
      // A proxy, or a small cluster, may take less than a batch.
      if (!(error instanceof TooLarge)) throw error;
      if (operations.length === 1) return ['it is too large for one request (413)'];
      const halves = [operations.slice(0, operations.length >> 1), operations.slice(operations.length >> 1)] as const;
      return [...(await this.bulk(index, halves[0])), ...(await this.bulk(index, halves[1]))];
    }
  }

  private async sendBulk(index: string, operations: Operation[]): Promise<(string | undefined)[]> {
    const lines = operations.map(({ id, version, document }) => {
      const target = `"_id":${JSON.stringify(documentIdOf(id))},"version":${version},"version_type"`;
      return document ? `{"index":{${target}:"external"}}\n${document}\n` : `{"delete":{${target}:"external_gte"}}\n`;
    });
    const path = `/${encodeURIComponent(index)}/_bulk`;
    const querystring = { timeout: SHARD_WAIT, filter_path: 'items.*.status,items.*.error' };
    const answer: unknown = await this.ask(
      this.client.transport.request({ method: 'POST', path, querystring, bulkBody: lines.join('') }),
    );
    const results = bulkAnswer.parse(answer).items.flatMap((item) => Object.values(item));
    if (results.length !== operations.length) throw new Error('OpenSearch did not answer for every document.');
    return results.map(({ status, error }, at) => {
      if (!error || status === 409) return undefined;
      if (status === 400 && operations[at]?.document && !error.type.startsWith('index_')) return causeOf(error);
      throw new Error(`OpenSearch answered ${status}: ${causeOf(error)}`);
    });
  }

  private async ask<Body>(request: Promise<{ body: Body }> & { abort: () => void }): Promise<Body> {
    const abort = (): void => request.abort();
    // The client's own time-out ends with the answer's headers.
    const timer = setTimeout(abort, this.stopping.aborted ? 0 : 2 * this.settings.timeout);
    this.stopping.addEventListener('abort', abort);
    try {
      return (await request).body;
    } catch (error) {
      const { statusCode, message, body } = error as {
        statusCode?: number;
        message: string;
        body?: { error?: unknown };
      };
      const { data } = failure.safeParse(body?.error);
      throw new (statusCode === 413 ? TooLarge : Error)(
        `OpenSearch ${statusCode ? `answered ${statusCode}` : 'did not answer'}: ${data ? causeOf(data) : message.slice(0, LONGEST_CAUSE)}`,
      );
    } finally {
      clearTimeout(timer);
      this.stopping.removeEventListener('abort', abort);
    }
  }
}

/** An id that is too long for OpenSearch is hashed. No object's own id has a tab, so none can be taken for it. */
function documentIdOf(id: string): string {
  return Buffer.byteLength(id) > LONGEST_ID_BYTES ? `sha256\t${createHash('sha256').update(id).digest('hex')}` : id;
}

function causeOf({ type, reason, caused_by: inner }: z.output<typeof failure>): string {
  const cause = [type, reason, inner?.reason !== reason && inner?.reason].filter(Boolean).join(': ');
  return cause.slice(0, LONGEST_CAUSE).replace(/[\0\p{Cs}]/gu, '\ufffd');
}
