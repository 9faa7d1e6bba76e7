import { LocalService, newDatabase, send, TestIssuer, type Answer } from '@waypost/testing';
import { expectStatus, type Plan } from '../measure.js';
import { clients, compare, reportPeak } from './scenario.js';

export async function searchNeighbours(plan: Plan): Promise<void> {
  const issuer = await TestIssuer.start();
  const objects = { Small: { title: 'a' }, Other: { title: 'a' }, Large: { title: 'a', text: 'x'.repeat(4_900_000) } };
  const service = await LocalService.start('search-item-host', {
    'datasource.url': await newDatabase(),
    'security.oauth2.resourceserver': { systemName: 'b', authorizationServer: { issuer: issuer.url } },
    'searchitem.index-types': Object.keys(objects).map((originType) => {
      return { originType, majorVersion: 1, minorVersion: 0, fields: { title: 'title' } };
    }),
  });
  const headers = { authorization: issuer.bearer({ userroles: ['b_@searchitem_#read', 'b_@searchitem_#write'] }) };
  for (const [type, object] of Object.entries(objects)) {
    const body = JSON.stringify({ version: '1', object });
    expectStatus(await send(`${service.url}/api/objects/${type}/1`, { method: 'PUT', headers, body }), 201);
  }
  const lookUp = (type: string): Promise<Answer> =>
    send(`${service.url}/index-api/searchitems`, { headers, query: { index_type: type, origin_id: 1 } });
  const [abusive, benign] = [clients(200, 5000, () => lookUp('Large')), clients(200, 5000, () => lookUp('Other'))];
  const probe = { url: `${service.url}/index-api/searchitems?index_type=Small&origin_id=1`, headers };
  await compare({ abuse: '200 look-ups of a 5 MB object', probe, abusive, benign }, plan);
  reportPeak('the search item host', service, 768);
}
