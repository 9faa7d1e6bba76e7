import { eventually, send, startOpenSearch } from '@waypost/testing';
import { z } from 'zod';
import { expectStatus, median, millisecondsOf, paired, report, type Plan } from './measure.js';
import { startHost, type Host } from './search.js';

const [BULK, OBJECTS, TENANTS, WORDS, PAGE] = [1000, 100_000, 10, 100, 20];
const [SEARCHES, WRITERS] = [500, 8];

const stored = z.object({ results: z.array(z.object({ status: z.literal(201) })).length(BULK) });
const fullPage = z.array(z.unknown()).min(PAGE);
const [ourPage, theirPage] = [z.object({ items: fullPage }), z.object({ hits: z.object({ hits: fullPage }) })];

const versionOf = (n: number): object => ({
  version: '1',
  tenant: `t${n % TENANTS}`,
  object: { title: `Order of w${Math.floor(n / TENANTS) % WORDS}`, customer: { name: `Customer ${n}` } },
});

/** Returns how many objects it has stored. */
async function writeBulk({ service, headers }: Host, first: number): Promise<number> {
  const objects = Array.from({ length: BULK }, (_, n) => ({ id: `${first + n}`, ...versionOf(first + n) }));
  const body = JSON.stringify({ objects });
  return stored.parse((await send(`${service.url}/api/objects/Order`, { method: 'POST', headers, body })).json).results
    .length;
}

async function writeOne({ service, headers }: Host, n: number): Promise<number> {
  const body = JSON.stringify(versionOf(n));
  expectStatus(await send(`${service.url}/api/objects/Order/${n}`, { method: 'PUT', headers, body }), 201);
  return 1;
}

export async function bulkWrites({ rounds, seconds }: Plan): Promise<void> {
  const host = await startHost();
  let next = 0;
  const rateOf = (write: typeof writeOne, writers: number) => async () => {
    let objects = 0;
    const end = performance.now() + seconds * 1000;
    const writer = async (): Promise<void> => {
      while (performance.now() < end) {
        const written = await write(host, (next += BULK));
        objects += written;
      }
    };
    const milliseconds = await millisecondsOf(() => Promise.all(Array.from({ length: writers }, writer)));
    return objects / (milliseconds / 1000);
  };
  for (const writers of [1, WRITERS]) {
    const rates = await paired(rounds, rateOf(writeBulk, writers), rateOf(writeOne, writers));
    report(`Objects in bulk writes of 1,000, beside single writes, ${writers} at a time`, 'a second', rates);
  }
}

export async function hostedSearches({ rounds }: Plan): Promise<void> {
  const openSearch = await startOpenSearch();
  const host = await startHost({
    'searchitem.opensearch': { url: openSearch.url },
    'searchitem.search.tenant-claim': '/tenant',
  });
  for (let first = 0; first < OBJECTS; first += BULK) await writeBulk(host, first);
  const all = z.object({ count: z.literal(OBJECTS) });
  const isFilled = async (): Promise<boolean> =>
    all.safeParse((await openSearch.call('GET', '/waypost-order/_count')).json).success;
  await eventually('the index is filled', isFilled, 300);

  const headers = { authorization: host.issuer.bearer({ userroles: ['b_@search_#read'], tenant: 't1' }) };
  const throughHost = async (q: string): Promise<unknown> =>
    ourPage.parse((await send(`${host.service.url}/api/search/Order`, { headers, query: { q } })).json);
  const straight = async (query: string): Promise<unknown> => {
    const words = { simple_query_string: { query, fields: ['data.*'], default_operator: 'and', lenient: true } };
    const answer = await openSearch.call('POST', '/waypost-order/_search', {
      query: { bool: { filter: [{ terms: { 'origin.tenant': ['t1'] } }, words] } },
      sort: [{ 'origin.modified': 'desc' }, { 'origin.id': 'asc' }],
      track_total_hits: true,
      size: PAGE,
    });
    return theirPage.parse(answer.json);
  };
  const timerOf = (search: typeof straight) => async () => {
    const times = [];
    for (let n = 0; n < SEARCHES; n++) times.push(await millisecondsOf(() => search(`order w${n % WORDS}`)));
    return median(times);
  };
  const times = await paired(rounds, timerOf(throughHost), timerOf(straight));
  report('A search among 100,000 objects, beside the same query straight to OpenSearch', 'ms', times);
}
