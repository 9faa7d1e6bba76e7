import { randomInt } from 'node:crypto';
import { LocalService, newDatabase, send, sql, TestIssuer } from '@waypost/testing';
import { z } from 'zod';
import { expectStatus, median, millisecondsOf, paired, report, type Plan } from './measure.js';

const VERSIONS_EACH = 5;
const PAGE = 1000;
const changePage = z.object({ changes: z.array(z.unknown()).length(PAGE) });

export interface Host {
  service: LocalService;
  databaseUrl: string;
  issuer: TestIssuer;
  headers: { authorization: string };
}

export async function startHost(
  more: { 'datasource.url'?: string; 'searchitem.opensearch'?: object; 'searchitem.search.tenant-claim'?: string } = {},
): Promise<Host> {
  const [issuer, databaseUrl] = [await TestIssuer.start(), more['datasource.url'] ?? (await newDatabase())];
  const fields = { title: 'title', customer_name: 'customer.name' };
  const service = await LocalService.start('search-item-host', {
    ...more,
    'datasource.url': databaseUrl,
    'security.oauth2.resourceserver': { systemName: 'b', authorizationServer: { issuer: issuer.url } },
    'searchitem.index-types': [{ originType: 'Order', majorVersion: 1, minorVersion: 0, fields }],
  });
  const authorization = issuer.bearer({ userroles: ['b_@searchitem_#read', 'b_@searchitem_#write'] });
  return { service, databaseUrl, issuer, headers: { authorization } };
}

/** With the triggers off, which would take a minute for a million rows. */
export async function storeObjects(databaseUrl: string, objects: number, versionsEach: number): Promise<void> {
  await sql(
    databaseUrl,
    `SET session_replication_role = replica;
     INSERT INTO business_object (origin_type, origin_id, current_version) SELECT 'Order', n, '${versionsEach}' FROM generate_series(1, ${objects}) n;
     INSERT INTO object_change (origin_type, origin_id, version) SELECT origin_type, origin_id, current_version FROM business_object;
     INSERT INTO object_version (origin_type, origin_id, version, content_hash, origin, object)
     SELECT 'Order', n, v, '', '{}', json_build_object('title', md5(n::text), 'customer', json_build_object('name', n::text))
     FROM generate_series(1, ${versionsEach}) v, generate_series(1, ${objects}) n`,
  );
  await sql(databaseUrl, 'VACUUM ANALYZE');
}

/** Returns how to get the median time of some calls, one at a time. */
async function timerOn(
  objects: number,
  versionsEach: number,
  calls: number,
  call: (host: Host, objects: number) => Promise<unknown>,
): Promise<() => Promise<number>> {
  const host = await startHost();
  await storeObjects(host.databaseUrl, objects, versionsEach);
  return async () => {
    const times = [];
    for (let n = 0; n < calls; n++) times.push(await millisecondsOf(() => call(host, objects)));
    return median(times);
  };
}

async function lookUp({ service, headers }: Host, objects: number): Promise<void> {
  const query = { index_type: 'Order', origin_id: randomInt(objects) + 1 };
  expectStatus(await send(`${service.url}/index-api/searchitems`, { headers, query }), 200);
}

async function readPage({ service, headers }: Host, objects: number): Promise<void> {
  const query = { type: 'Order', after: randomInt(objects - PAGE), size: PAGE };
  changePage.parse((await send(`${service.url}/api/changes`, { headers, query })).json);
}

export async function search({ rounds }: Plan): Promise<void> {
  const on = (versions: number): ReturnType<typeof timerOn> =>
    timerOn(versions / VERSIONS_EACH, VERSIONS_EACH, 1000, lookUp);
  report(
    'Search item among 1,000,000 versions, beside 10,000',
    'ms',
    await paired(rounds, await on(1_000_000), await on(10_000)),
  );
}

export async function changes({ rounds }: Plan): Promise<void> {
  const [large, small] = [await timerOn(1_000_000, 1, 200, readPage), await timerOn(100_000, 1, 200, readPage)];
  report('A page of 1,000 changes among 1,000,000 objects, beside 100,000', 'ms', await paired(rounds, large, small));
}
