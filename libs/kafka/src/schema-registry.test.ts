import { once } from 'node:events';
import { createServer } from 'node:http';
import { schemaIdOf } from './schema-registry.js';

// A real registry is in the exchange's interoperability tests. This one lets its account only read.
let lookUpStatus;
const server = createServer((request, response) =>
  response.writeHead(request.url.endsWith('/versions') ? 403 : lookUpStatus).end('{"id":7}'),
);
await once(server.listen(0, '127.0.0.1'), 'listening');
afterAll(() => server.close().closeAllConnections());

function idAfter(status) {
  lookUpStatus = status;
  return schemaIdOf({ url: `http://127.0.0.1:${server.address().port}` }, 'subject', '"string"', 60_000);
}

test('a schema that the subject has is not registered again', async () => {
  expect(await idAfter(200)).toBe(7);
});

test('a schema that the subject lacks is registered', async () => {
  await expect(idAfter(404)).rejects.toThrow('answered 403');
});

test('a fault of the registry is reported as it is', async () => {
  await expect(idAfter(500)).rejects.toThrow('answered 500');
});
