import { randomUUID } from 'node:crypto';
import { BINARY, newIds, outcome, partnerOf, payloadFiles, startExchange, V3 } from './exchange.js';

const exchange = await startExchange({ '.api.media-types': ['application/xml', BINARY] });
const v3 = (more = {}) => ({ base: V3, ...more });

test('a poll is XML, lists every message, escapes text and leaves out what V3 does not have', async () => {
  const [partner, [first, second]] = [partnerOf(exchange), newIds(2)];
  expect((await partner.poll(v3())).text).toBe('<?xml version="1.0" encoding="UTF-8"?><messages></messages>');
  await partner.publish(first, 'x', { headers: { 'content-type': BINARY, 'partner-external-reference': 'r' } });
  await partner.publish(second, '<a/>', { query: { groupId: ']]><&é' }, headers: { 'partner-topic': 't' } });
  const { text, headers } = await partner.poll(v3());
  expect(headers['content-type']).toBe('application/xml; charset=utf-8');
  expect(text).toContain(
    `<messages><message><messageId>${first}</messageId><messageType>order</messageType></message><message>` +
      `<messageId>${second}</messageId><messageType>order</messageType><groupId>]]&gt;&lt;&amp;é</groupId>` +
      '<partnerTopic>t</partnerTopic></message></messages>',
  );
  for (const query of [{ lastMessageId: first }, { partnerTopic: 't' }, { groupId: ']]><&é' }]) {
    expect((await partner.poll(v3({ query }))).text.match(/[\da-f-]{36}/g)).toEqual([second]);
  }
});

test('a download has no message headers, next has only the id, and both refuse what is not XML', async () => {
  const [partner, [start, xml, binary]] = [partnerOf(exchange), newIds(3)];
  await partner.publish(start, '<a/>');
  await partner.publish(xml, '<b/>', { headers: { 'partner-topic': 't', 'mes-metadata': btoa('{"a":"b"}') } });
  await partner.publish(binary, 'x', { headers: { 'content-type': BINARY } });
  const ownHeaders = ({ headers }) => Object.keys(headers).filter((name) => /^(message|partner|mes)-/.test(name));
  const download = await partner.download(xml, v3({ headers: { accept: undefined } }));
  expect([download.text, ownHeaders(download)]).toEqual(['<b/>', []]);
  expect(ownHeaders(await partner.next(start, v3()))).toEqual(['message-id']);
  expect(outcome(await partner.download(binary, v3()))).toBe('406 NOT_ACCEPTABLE');
  const refused = await partner.next(xml, v3());
  expect([refused.status, refused.headers['message-id']]).toEqual([406, binary]);
});

test('every answer says that the API is deprecated', async () => {
  const partner = partnerOf(exchange);
  for (const answer of [await partner.poll(v3()), await partner.poll(v3({ headers: { authorization: undefined } }))]) {
    expect(answer.headers.deprecation).toMatch(/^@\d+$/);
  }
  expect((await partner.poll()).headers.deprecation).toBeUndefined();
});

test('an upload needs no content type, takes no other than XML, and has no reference', async () => {
  const [partner, id] = [partnerOf(exchange), randomUUID()];
  expect(outcome(await partner.upload(id, '<a/>', v3({ headers: { 'content-type': BINARY } })))).toBe(
    '406 MEDIA_TYPE_NOT_ACCEPTED',
  );
  await partner.upload(id, '<a/>', v3({ headers: { 'content-type': undefined, 'partner-external-reference': 'r' } }));
  const [entry] = (await partner.feed()).json.messages;
  expect([entry.contentType, entry.partnerExternalReference]).toEqual(['application/xml', undefined]);
});

test('XML is taken whatever the configured media types are, and stored in its own encoding', async () => {
  const [partner, id] = [partnerOf(await startExchange({ '.api.media-types': [BINARY] })), randomUUID()];
  const payload = Buffer.from('<größe/>', 'latin1');
  await partner.upload(id, payload, v3({ headers: { 'content-type': 'application/xml; charset=ISO-8859-1' } }));
  expect((await partner.collect(id)).bytes.equals(payload)).toBe(true);
});

test('a fault at the end of a large document is located, and nothing is kept', async () => {
  const [partner, id] = [partnerOf(exchange), randomUUID()];
  const answer = await partner.upload(id, `<a>\n${'<b/>\n'.repeat(100_000)}  </c>`, v3());
  expect(outcome(answer)).toBe('400 INVALID_XML');
  expect(answer.json.detail).toContain('line 100002, column 6');
  expect([(await partner.collect(id)).status, payloadFiles(exchange)]).toEqual([404, []]);
});

test('the nesting limit is a setting', async () => {
  const partner = partnerOf(await startExchange({ 'limits.max-nesting': 8 }));
  const upload = (depth) => partner.upload(randomUUID(), '<a>'.repeat(depth) + '</a>'.repeat(depth), v3());
  expect([outcome(await upload(8)), outcome(await upload(9))]).toEqual(['201', '400 INVALID_XML']);
});
