import { once } from 'node:events';
import { createServer, get } from 'node:http';
import { streamBody } from './streamed-body.js';

test.each([
  ['reads it', (response) => response.resume(), true],
  ['hangs up in the middle of it', (response) => response.destroy(), false],
  ['stops reading', () => undefined, false],
])('the last chunk counts as written, or not, when the client %s', async (_, client, expected) => {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  get({ host: '127.0.0.1', port: server.address().port, agent: false }, (response) =>
    client(response.on('error', String)),
  );
  const [, response] = await once(server, 'request');
  let written = false;
  await streamBody(response, expected ? 60_000 : 500, (write) =>
    write(Buffer.alloc(50_000_000)).then(() => (written = true)),
  );
  server.close();
  expect(written).toBe(expected);
});
