import { once } from 'node:events';
import { createServer, get } from 'node:http';
import { text } from 'node:stream/consumers';
import { sendText } from './answers.js';

test('a long text still arrives whole when the server stops while it is being sent', async () => {
  const server = createServer((_, response) => sendText(response, 'text/plain', 'a'.repeat(30_000_000)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const [answer] = await once(get({ host: '127.0.0.1', port: server.address().port, agent: false }), 'response');
  server.close();
  expect((await text(answer)).length).toBe(30_000_000);
});
