import { once } from 'node:events';
import { createServer } from 'node:http';
import { atStop } from '@waypost/testing';
import { openClient } from '../indexing/opensearch.js';
import { SearchClient } from './search-client.js';

// These are answers that a single idle OpenSearch cannot be made to give.
let answer;
const server = createServer((_, response) => answer(response));
await once(server.listen(0, '127.0.0.1'), 'listening');
atStop(() => server.close().closeAllConnections());
const client = new SearchClient(await openClient({ url: `http://127.0.0.1:${server.address().port}` }), 500);

const whole = {
  timed_out: false,
  _shards: { total: 2, successful: 2 },
  hits: { total: { value: 0 }, hits: [] },
  aggregations: { indexes: { buckets: [] } },
};
const found = (change) => (response) => response.end(JSON.stringify({ ...whole, ...change }));
const lacking = (type) => found({ _shards: { total: 2, successful: 1, failures: [{ reason: { type } }] } });

test.each([
  ['has run out of time', found({ timed_out: true }), 'QUERY_TOO_COSTLY'],
  ['lacks a shard that is away', lacking('node_not_connected_exception'), 'SEARCH_UNAVAILABLE'],
  ['lacks a shard on which it has too many clauses', lacking('too_many_clauses'), 'QUERY_TOO_COSTLY'],
  ['is turned away by a full queue', (response) => response.writeHead(429).end(), 'SEARCH_UNAVAILABLE'],
  ["gets a proxy's page", (response) => response.end('<html>'), 'SEARCH_UNAVAILABLE'],
  ['stalls in the middle of its answer', (response) => response.write('{'), 'SEARCH_UNAVAILABLE'],
])('a search that %s gives no partial result', async (_, given, code) => {
  answer = given;
  await expect(client.search('alias', {}, Infinity)).rejects.toMatchObject({ code });
});
