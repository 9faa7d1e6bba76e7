import { connect } from 'node:net';
import { begin, eventually } from '@waypost/testing';
import { indexType, issuer, outcome, READ, startHost, WRITE } from './host.js';

const host = await startHost({ 'searchitem.index-types': [indexType('Text', 1, { text: 'text' })] });
const hog = { authorization: issuer.bearer({ sub: 'hog', userroles: [READ, WRITE] }) };
await host.put('Text', 'large', { version: '1', object: { text: 'x'.repeat(4_900_000) } });

test("a caller's unread items stop at its share, which it gets back by hanging up", async () => {
  const request = `GET /index-api/searchitems?index_type=Text&origin_id=large HTTP/1.1\r\nhost: a\r\nauthorization: ${hog.authorization}\r\n\r\n`;
  const sockets = Array.from({ length: 25 }, () => connect(Number(new URL(host.url).port), '127.0.0.1'));
  for (const socket of sockets)
    socket
      .on('error', () => undefined)
      .pause()
      .write(request);
  const lookUp = async (headers) => outcome(await host.find('Text', 'large', {}, headers));
  await eventually('the share is used up', async () => (await lookUp(hog)) === '429 SHARE_EXCEEDED');
  expect(await lookUp()).toBe('200');
  for (const socket of sockets) socket.destroy();
  await eventually('it is free again', async () => (await lookUp(hog)) === '200');
});

test("a caller's stalled bodies stop at its share, and another one's is stored", async () => {
  const headers = { ...hog, 'content-length': 4_900_000 };
  const writes = Array.from({ length: 10 }, (_, id) =>
    begin(`${host.url}/api/objects/Text/${id}`, { method: 'PUT', headers }),
  );
  for (const { request } of writes) request.write('{');
  expect(outcome(await Promise.any(writes.map(({ answer }) => answer)))).toBe('429 SHARE_EXCEEDED');
  expect(outcome(await host.put('Text', 'other', { version: '1', object: { text: 'x'.repeat(4_900_000) } }))).toBe(
    '201',
  );
  for (const { request } of writes) request.destroy();
});
