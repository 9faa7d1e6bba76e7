import type { Readable } from 'node:stream';
import type { Client } from '@opensearch-project/opensearch';
import { Problem } from '@waypost/problems';
import { z } from 'zod';
import { problem } from '../problems.js';
import { searchItem } from './search.requests.js';

const LONGEST_CAUSE = 500;
/** The errors in which OpenSearch blames the query, mostly with the status 500. */
const TOO_COSTLY = /"type":"(too_many_(nested_)?clauses|too_complex_to_determinize_exception|fuzzy_terms_exception)"/;

const found = z.object({
  timed_out: z.boolean(),
  _shards: z.looseObject({ total: z.number(), successful: z.number() }),
  aggregations: z.object({ indexes: z.object({ buckets: z.array(z.object({ key: z.string() })) }) }),
  hits: z.object({
    total: z.object({ value: z.number() }),
    hits: z.array(z.object({ _source: searchItem, sort: z.tuple([z.number(), z.string()]) })),
  }),
});
const originOnly = z.object({ properties: z.object({ origin: z.object({ properties: z.looseObject({}) }) }) });
const mappedIndexes = z.record(z.string(), z.object({ mappings: originOnly.optional().catch(undefined) }));

/** `indexes` are those that have a match, on this page or another. */
export type Hits = z.output<typeof found>['hits'] & { indexes: string[] };

export interface AliasedIndex {
  name: string;
  /** The mapping of each field of `origin`. */
  origin: Record<string, unknown>;
}

/** What a search asks of OpenSearch. OpenSearch's own errors go only to the log, since callers may be partners. */
export class SearchClient {
  constructor(
    private readonly client: Client,
    private readonly timeoutMs: number,
  ) {}

  async indexesOf(alias: string): Promise<AliasedIndex[]> {
    const indexes = (await this.ask(mappedIndexes, alias)) ?? {};
    return Object.entries(indexes).map(([name, { mappings }]) => ({
      name,
      origin: mappings?.properties.origin.properties ?? {},
    }));
  }

  /** Gives nothing if the answer is over `maxBytes`. An answer that lacks a shard's part is an error. */
  async search(alias: string, query: object, maxBytes: number): Promise<Hits | undefined> {
    const aggs = { indexes: { terms: { field: '_index' } } };
    const answer = await this.ask(found, alias, { ...query, aggs, timeout: `${this.timeoutMs}ms` }, maxBytes);
    if (answer?.timed_out)
      throw problem('QUERY_TOO_COSTLY', `The query takes more than the limit of ${this.timeoutMs / 1000} s.`);
    if (answer && answer._shards.successful < answer._shards.total) throw refusalOf(JSON.stringify(answer._shards));
    return answer && { ...answer.hits, indexes: answer.aggregations.indexes.buckets.map(({ key }) => key) };
  }

  /** Searches, or without a query describes the index. The answer is streamed, so that its size can be limited. */
  private async ask<Answer>(
    schema: z.ZodType<Answer>,
    alias: string,
    query?: object,
    maxBytes = Infinity,
  ): Promise<Answer | undefined> {
    const path = `/${encodeURIComponent(alias)}`;
    const call = query ? { method: 'POST', path: `${path}/_search`, body: query } : { method: 'GET', path };
    const request = this.client.transport.request(call, { asStream: true });
    const timer = setTimeout(() => request.abort(), 2 * this.timeoutMs);
    try {
      const { statusCode, body } = (await request) as { statusCode: number; body: Readable };
      const text = await textOf(body, maxBytes);
      if (statusCode === 200) return text === undefined ? undefined : schema.parse(JSON.parse(text));
      if (statusCode === 404) throw problem('SEARCH_UNAVAILABLE', 'The index of this type is not filled yet.');
      throw refusalOf(`${statusCode} ${text ?? ''}`);
    } catch (error) {
      throw error instanceof Problem ? error : unavailable(String(error).slice(0, LONGEST_CAUSE));
    } finally {
      clearTimeout(timer);
    }
  }
}

async function textOf(body: AsyncIterable<Buffer>, maxBytes: number): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of body) {
    if ((bytes += chunk.length) > maxBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

function refusalOf(answer: string): Problem {
  if (!TOO_COSTLY.test(answer)) return unavailable(`OpenSearch answered ${answer.slice(0, LONGEST_CAUSE)}`);
  return problem('QUERY_TOO_COSTLY', 'The query has too many words for this index. A word with ~ counts as many.');
}

function unavailable(cause: string): Problem {
  return problem('SEARCH_UNAVAILABLE', 'OpenSearch is not available.', { cause: new Error(cause) });
}
