import { randomBytes, randomUUID } from 'node:crypto';
import { send } from '@waypost/testing';
import {
  asHeader,
  BINARY,
  idsIn,
  INTERNAL,
  newIds,
  outcome,
  partnerOf,
  payloadFiles,
  sha256,
  startExchange,
  V3,
  V4,
  XML,
} from './exchange.js';

const exchange = await startExchange({ '.limits.max-poll-size': 50 });
const base64 = (text) => Buffer.from(text).toString('base64');

describe.each([
  ['upload', 'collect'],
  ['publish', 'download'],
])('%s and %s', (put, get) => {
  test.each([0, 1, 65_536, 65_537, 3_000_000])('a payload of %i bytes comes back unchanged', async (size) => {
    const [partner, id, payload] = [partnerOf(exchange), randomUUID(), randomBytes(size)];
    const files = payloadFiles(exchange).length;
    expect(outcome(await partner[put](id, payload))).toBe('201');
    const { bytes, headers } = await partner[get](id);
    expect([sha256(bytes), headers['content-length']]).toEqual([sha256(payload), String(size)]);
    expect(payloadFiles(exchange).length - files).toBe(size > 65_536 ? 1 : 0);
  });

  test.each([10, 200_000])(
    'a repeat of %i bytes changes nothing, other content conflicts, and neither leaves a file',
    async (size) => {
      const [partner, id, payload] = [partnerOf(exchange), randomUUID(), randomBytes(size)];
      await partner[put](id, payload);
      const files = payloadFiles(exchange);
      expect(outcome(await partner[put](id.toUpperCase(), payload, { headers: { 'content-type': BINARY } }))).toBe(
        '201',
      );
      expect(outcome(await partner[put](id, randomBytes(size)))).toBe('409 MESSAGE_CONFLICT');
      const { bytes, headers } = await partner[get](id);
      expect([sha256(bytes), headers['content-type']]).toEqual([sha256(payload), XML]);
      expect(payloadFiles(exchange)).toEqual(files);
    },
  );

  test.each([50, 100_000])('of twelve racing payloads of %i bytes, the one that got 201 is kept', async (size) => {
    const [partner, id] = [partnerOf(exchange), randomUUID()];
    const payloads = Array.from({ length: 12 }, () => randomBytes(size));
    const answers = await Promise.all(payloads.map((payload) => partner[put](id, payload)));
    const winners = payloads.filter((_, index) => answers[index].status !== 409);
    expect(winners.map((payload) => sha256(payload))).toEqual([sha256((await partner[get](id)).bytes)]);
  });

  test('messages that are committed together each keep their own payload', async () => {
    const sent = newIds(60).map((id, index) => [
      partnerOf(exchange, `many-${index % 7}`),
      id,
      randomBytes(index % 9 ? index : 70_000),
    ]);
    await Promise.all(sent.map(([partner, id, payload]) => partner[put](id, payload)));
    for (const [partner, id, payload] of sent) expect(sha256((await partner[get](id)).bytes)).toBe(sha256(payload));
  });

  test('the media type is compared without case or parameters, which a download gives back', async () => {
    const [partner, id] = [partnerOf(exchange), randomUUID()];
    expect(outcome(await partner[put](id, 'x', { headers: { 'content-type': 'text/xml' } }))).toBe(
      '406 MEDIA_TYPE_NOT_ACCEPTED',
    );
    await partner[put](id, 'x', { headers: { 'content-type': 'APPLICATION/Xml ; Charset="UTF-16"' } });
    expect((await partner[get](id)).headers['content-type']).toBe('application/xml; Charset="UTF-16"');
    expect(outcome(await partner[get](id, { headers: { accept: BINARY } }))).toBe('406 NOT_ACCEPTABLE');
    expect((await partner[get](id, { headers: { accept: undefined } })).json.detail).toBe('Header accept is required.');
  });

  test('an unknown id is not found', async () => {
    expect(outcome(await partnerOf(exchange)[get](randomUUID()))).toBe('404 MESSAGE_NOT_FOUND');
  });
});

test('an inbound id is global, and an outbound one belongs to its partner', async () => {
  const [one, two, id] = [partnerOf(exchange), partnerOf(exchange), randomUUID()];
  await one.upload(id, 'same');
  expect(outcome(await two.upload(id, 'same'))).toBe('409 MESSAGE_CONFLICT');
  expect(outcome(await one.download(id))).toBe('404 MESSAGE_NOT_FOUND');
  await one.publish(id, 'for one');
  expect(outcome(await two.download(id))).toBe('404 MESSAGE_NOT_FOUND');
  expect(outcome(await two.next(id))).toBe('404 UNKNOWN_CURSOR');
  await two.publish(id, 'for two');
  expect([(await one.download(id)).text, (await two.download(id)).text]).toEqual(['for one', 'for two']);
});

test('any hexadecimal id works, and comes back in lower case', async () => {
  const [partner, id] = [partnerOf(exchange), 'ABCDEF01-0000-F000-0000-00000000000A'];
  await partner.publish(id, 'x');
  expect(idsIn(await partner.poll())).toEqual([id.toLowerCase()]);
  expect((await partner.download(id)).headers['message-id']).toBe(id.toLowerCase());
});

test('what was said about a message is listed and sent with it, and the rest is left out', async () => {
  const [partner, [plain, full]] = [partnerOf(exchange, 'Müller & Söhne'), newIds(2)];
  const metadata = '{"__proto__":"a","nul":"\\u0000","é":"€"}';
  await partner.publish(plain, 'a', { query: { groupId: '' }, headers: { 'partner-topic': '', 'mes-metadata': '' } });
  await partner.publish(full, 'b', {
    query: { groupId: `'); --"\\` },
    headers: {
      'content-type': `${XML};charset=utf-8`,
      'partner-topic': asHeader('注文'),
      'partner-external-reference': 'Zürich',
      'mes-metadata': base64(metadata).replace(/=+$/, ''),
    },
  });
  const [first, second] = (await partner.poll()).json.messages;
  expect(first).toEqual({ messageId: plain, messageType: 'order', contentType: XML });
  expect(second).toMatchObject({
    contentType: XML,
    groupId: `'); --"\\`,
    partnerTopic: '注文',
    partnerExternalReference: 'Zürich',
  });
  expect(JSON.stringify(second.metadata)).toBe(metadata);
  for (const { headers } of [await partner.download(full), await partner.next(plain)]) {
    expect(headers).toMatchObject({
      'message-id': full,
      'partner-topic': asHeader('注文'),
      'partner-external-reference': asHeader('Zürich'),
      'mes-metadata': base64(metadata),
    });
  }
  expect(Object.keys((await partner.download(plain)).headers).filter((name) => /^(partner|mes)-/.test(name))).toEqual(
    [],
  );
});

describe('a mailbox of 60 messages', () => {
  const [partner, ids] = [partnerOf(exchange), newIds(60)];
  const labels = (n) => ({
    topicName: `t${n % 2}`,
    groupId: `g${n % 3}`,
    partnerTopic: `ü${n % 5}`,
    partnerExternalReference: `r${n % 7}`,
  });
  beforeAll(async () => {
    for (const [n, id] of ids.entries()) {
      const { partnerTopic, partnerExternalReference, ...query } = labels(n);
      await partner.publish(id, `${n}`, {
        query,
        headers: { 'partner-topic': partnerTopic, 'partner-external-reference': partnerExternalReference },
      });
    }
  });

  test('every combination of filters, asked at once, gives its own messages after the cursor', async () => {
    const wanted = Object.entries(labels(41));
    await Promise.all(
      Array.from({ length: 32 }, async (_, mask) => {
        const filters = wanted.filter((_, bit) => mask & (1 << bit));
        const after = mask & 16 ? 12 : 20;
        const answer = await partner.poll({ query: { ...Object.fromEntries(filters), lastMessageId: ids[after] } });
        expect(idsIn(answer)).toEqual(
          ids.filter((_, n) => n > after && filters.every(([name, value]) => labels(n)[name] === value)),
        );
      }),
    );
  });

  test.each([
    [1, 1],
    [32, 32],
    [33, 33],
    [undefined, 50],
    ['99999999999999999999', 50],
  ])('size %s gives the first %i', async (size, count) => {
    expect(idsIn(await partner.poll({ query: { size } }))).toEqual(ids.slice(0, count));
  });

  test('an unknown cursor starts a poll at the beginning, and is not found by next', async () => {
    expect(idsIn(await partner.poll({ query: { lastMessageId: randomUUID(), size: 2 } }))).toEqual(ids.slice(0, 2));
    expect(outcome(await partner.next(randomUUID()))).toBe('404 UNKNOWN_CURSOR');
  });

  test('next follows the filters, ends with 404, and names a message that is not acceptable', async () => {
    expect(
      (await partner.next(ids[0], { query: { topicName: 't0', partnerTopic: 'ü1', partnerExternalReference: 'r2' } }))
        .text,
    ).toBe('16');
    expect(outcome(await partner.next(ids[59]))).toBe('404 NO_NEXT_MESSAGE');
    const refused = await partner.next(ids[3], { headers: { accept: BINARY } });
    expect([refused.status, refused.headers['message-id']]).toEqual([406, ids[4]]);
  });

  test('trailing slashes make no difference, and a query may be in Latin-1', async () => {
    expect(idsIn(await partner.poll({ base: `${V4}//`, query: { size: 1 } }))).toEqual([ids[0]]);
    expect((await partner.download(`${ids[1]}/next/`)).text).toBe('2');
    expect(idsIn(await partner.poll({ base: `${V4}?size=1&partnerTopic=%FC4` }))).toEqual([ids[4]]);
  });
});

test('a long list comes whole and in order, in both formats', async () => {
  const partner = partnerOf(await startExchange());
  for (let round = 0; round < 12; round++) await Promise.all(newIds(100).map((id) => partner.publish(id, 'a')));
  const paged = [];
  while (paged.length < 1200)
    paged.push(...idsIn(await partner.poll({ query: { size: 30, lastMessageId: paged.at(-1) } })));
  for (const size of [undefined, 532, 1032, 5000])
    expect(idsIn(await partner.poll({ query: { size } }))).toEqual(paged.slice(0, size ?? 1000));
  expect((await partner.poll({ base: V3 })).text.match(/[\da-f-]{36}/g)).toEqual(paged.slice(0, 1000));
});

test('the feed lists inbound messages in order, by cursor and filter', async () => {
  const [partner, other, ids] = [partnerOf(exchange), partnerOf(exchange), newIds(4)];
  await partner.upload(ids[0], 'abc', {
    headers: { 'content-type': `${XML}; charset=utf-8`, 'partner-topic': 't', 'partner-external-reference': 'r' },
  });
  await other.upload(ids[1], 'b');
  await partner.upload(ids[2], 'c', { headers: { 'message-type': 'invoice' } });
  await partner.upload(ids[0], 'abc');
  await partner.upload(ids[3], 'd');
  const [first] = (await partner.feed()).json.messages;
  expect(first).toEqual({
    messageId: ids[0],
    bpId: partner.bpId,
    messageType: 'order',
    contentType: XML,
    size: 3,
    sha256: sha256('abc'),
    scanStatus: 'NOT_SCANNED',
    receivedAt: expect.stringMatching(/^\d{4}-\d\d-\d\dT[\d:]{8}\.\d{3}Z$/),
    partnerTopic: 't',
    partnerExternalReference: 'r',
    position: expect.any(String),
  });
  const after = async (query) => idsIn(await partner.feed({ query: { after: first.position, ...query } }));
  expect(await after({})).toEqual([ids[2], ids[3]]);
  expect(await after({ bpId: undefined })).toEqual(ids.slice(1));
  expect(await after({ bpId: undefined, messageType: 'order', size: 1 })).toEqual([ids[1]]);
  expect(await after({ messageType: 'invoice' })).toEqual([ids[2]]);
  for (const foreign of [first.position.replace(/\d+$/, '9'.repeat(18)), `x${first.position}`]) {
    expect(outcome(await partner.feed({ query: { after: foreign } }))).toBe('400 UNKNOWN_POSITION');
  }
});

test('an unknown route gets a problem document with the request id', async () => {
  const answer = await send(`${exchange.url}${INTERNAL}/a/b/c`, { headers: { 'x-request-id': 'from-gateway' } });
  expect(answer.headers['content-type']).toBe('application/problem+json');
  expect(answer.json).toMatchObject({ status: 404, code: 'NOT_FOUND', requestId: 'from-gateway' });
});
