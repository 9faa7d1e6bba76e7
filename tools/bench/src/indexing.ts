import { setTimeout as sleep } from 'node:timers/promises';
import { megabytesOf, send, sql, startOpenSearch, type TestOpenSearch } from '@waypost/testing';
import { z } from 'zod';
import { expectStatus, median, millisecondsOf, paired, report, type Plan } from './measure.js';
import { startHost, storeObjects, type Host } from './search.js';

const [OBJECTS, BULK, WRITES] = [100_000, 1000, 200];

const indexList = z.object({ indexes: z.array(z.object({ name: z.string(), type: z.string(), state: z.string() })) });
const hits = z.object({
  hits: z.object({ hits: z.array(z.object({ _id: z.string(), _version: z.number(), _source: z.unknown() })) }),
});

async function untilLive(databaseUrl: string): Promise<void> {
  const newest = `SELECT aliases <> '{}' AS live FROM search_index WHERE origin_type = 'Order' ORDER BY created_at DESC LIMIT 1`;
  while (!(await sql(databaseUrl, newest))[0]?.live) await sleep(200);
}

async function indexingHost(objects: number, { url }: TestOpenSearch): Promise<Host> {
  const empty = await startHost();
  await storeObjects(empty.databaseUrl, objects, 1);
  await empty.service.program.stop();
  const opensearch = { url, indexPrefix: `n${objects}`, retireAfter: '1s' };
  return startHost({ 'datasource.url': empty.databaseUrl, 'searchitem.opensearch': opensearch });
}

/** From the request until the alias has moved. */
async function rebuild({ service, headers, databaseUrl }: Host): Promise<void> {
  const answer = await send(`${service.url}/api/indexes/rebuild?type=Order`, { method: 'POST', headers });
  expectStatus(answer, 202);
  if (!indexList.parse(answer.json).indexes.some(({ state }) => state === 'FILLING'))
    throw new Error('Nothing is rebuilt.');
  await untilLive(databaseUrl);
}

/** Returns how to send an index's own documents, prepared beforehand, to a new index with its mapping. */
async function straightToBulk({ call, url }: TestOpenSearch, alias: string): Promise<() => Promise<void>> {
  const [{ mappings } = {}] = Object.values(
    z.record(z.string(), z.looseObject({})).parse((await call('GET', `/${alias}/_mapping`)).json),
  );
  const bodies: Buffer[] = [];
  for (let after = ''; bodies.length < OBJECTS / BULK;) {
    const query = { size: BULK, version: true, sort: ['origin.id'], search_after: [after] };
    const found = hits.parse((await call('POST', `/${alias}/_search`, query)).json).hits.hits;
    const lines = found.flatMap(({ _id, _version: version, _source }) => [
      { index: { _id, version, version_type: 'external' } },
      _source,
    ]);
    bodies.push(Buffer.from(lines.map((line) => `${JSON.stringify(line)}\n`).join('')));
    after = found.at(-1)?._id ?? '';
  }
  const headers = { 'content-type': 'application/x-ndjson' };
  let round = 0;
  return async () => {
    const index = `/straight-${round++}`;
    expectStatus(await call('PUT', index, { mappings }), 200);
    for (const body of bodies) {
      const answer = await send(`${url}${index}/_bulk?filter_path=errors`, { method: 'POST', headers, body });
      z.object({ errors: z.literal(false) }).parse(answer.json);
    }
    await call('POST', `${index}/_refresh`);
  };
}

/** Of a host that has just started, and fills its first index. */
async function peakOnceFilled(host: Host): Promise<number> {
  await untilLive(host.databaseUrl);
  return megabytesOf(host.service.program.pid, 'VmHWM');
}

/** A get by id sees a document as soon as it has arrived, where a search waits for the next refresh. */
async function delays({ service, headers }: Host, { call }: TestOpenSearch, alias: string): Promise<number[]> {
  const times: number[] = [];
  for (let n = 0; n < WRITES; n++) {
    const body = JSON.stringify({ version: '1', object: { title: 'a' } });
    expectStatus(await send(`${service.url}/api/objects/Order/new-${n}`, { method: 'PUT', headers, body }), 201);
    const start = performance.now();
    while ((await call('GET', `/${alias}/_doc/new-${n}`)).status !== 200) await sleep(5);
    times.push(performance.now() - start);
    await sleep((n * 37) % 100);
  }
  return times.sort((one, other) => one - other);
}

export async function indexing({ rounds }: Plan): Promise<void> {
  const openSearch = await startOpenSearch();
  const [host, alias] = [await indexingHost(OBJECTS, openSearch), `n${OBJECTS}-order`];
  const small = await peakOnceFilled(host);
  const rateOf = (work: () => Promise<void>) => async () => OBJECTS / ((await millisecondsOf(work)) / 1000);
  const rates = await paired(
    rounds,
    rateOf(() => rebuild(host)),
    rateOf(await straightToBulk(openSearch, alias)),
  );
  report('A rebuild of 100,000 objects, beside their documents sent straight to the bulk API', 'a second', rates);

  const times = await delays(host, openSearch, alias);
  const [usual, slow] = [median(times), times[Math.ceil(WRITES * 0.99) - 1] ?? NaN].map(Math.round);
  console.log(
    `From a write's answer until the index has it: ${usual ?? NaN} ms, and ${slow ?? NaN} ms at the 99th percentile`,
  );

  await host.service.program.stop();
  const large = await peakOnceFilled(await indexingHost(10 * OBJECTS, openSearch));
  report("The host's peak memory while it fills an index with 1,000,000 objects, beside 100,000", 'MB', [
    [large, small],
  ]);
}
