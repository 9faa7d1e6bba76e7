import { randomInt } from 'node:crypto';
import { LocalService, newDatabase, send, sql, TestIssuer } from '@waypost/testing';
import { expectStatus, median, millisecondsOf, paired, report, type Plan } from './measure.js';

const [VERSIONS_EACH, LOOK_UPS] = [5, 1000];

/** Returns how to time look-ups of random objects, one at a time. */
async function hostWith(versions: number, issuer: TestIssuer): Promise<() => Promise<number>> {
  const [databaseUrl, objects] = [await newDatabase(), versions / VERSIONS_EACH];
  const { url } = await LocalService.start('search-item-host', {
    'datasource.url': databaseUrl,
    'security.oauth2.resourceserver': { systemName: 'b', authorizationServer: { issuer: issuer.url } },
    'searchitem.index-types': [
      {
        originType: 'Order',
        majorVersion: 1,
        minorVersion: 0,
        fields: { title: 'title', customer_name: 'customer.name' },
      },
    ],
  });
  await sql(
    databaseUrl,
    `INSERT INTO business_object (origin_type, origin_id, current_version) SELECT 'Order', n, '${VERSIONS_EACH}' FROM generate_series(1, ${objects}) n;
     INSERT INTO object_version (origin_type, origin_id, version, content_hash, origin, object)
     SELECT 'Order', n, v, '', '{}', json_build_object('title', md5(n::text), 'customer', json_build_object('name', n::text))
     FROM generate_series(1, ${VERSIONS_EACH}) v, generate_series(1, ${objects}) n`,
  );
  await sql(databaseUrl, 'VACUUM ANALYZE');
  const headers = { authorization: issuer.bearer({ userroles: ['searchitem:read'] }) };
  const lookUp = async (): Promise<void> => {
    expectStatus(
      await send(`${url}/index-api/searchitems`, {
        headers,
        query: { index_type: 'Order', origin_id: randomInt(objects) + 1 },
      }),
      200,
    );
  };
  return async () => {
    const times = [];
    for (let n = 0; n < LOOK_UPS; n++) times.push(await millisecondsOf(lookUp));
    return median(times);
  };
}

export async function search({ rounds }: Plan): Promise<void> {
  const issuer = await TestIssuer.start();
  const [large, small] = [await hostWith(1_000_000, issuer), await hostWith(10_000, issuer)];
  report('Search item among 1,000,000 versions, beside 10,000', 'ms', await paired(rounds, large, small));
}
