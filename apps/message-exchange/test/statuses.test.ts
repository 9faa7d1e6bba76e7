import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { eventually, send, sql } from '@waypost/testing';
import { idsIn, metric, newIds, outcome, partnerOf, sha256, startExchange, V3, XML } from './exchange.js';

const exchange = await startExchange({ '.sweep-interval': '1s' });
const [ACK, NO] = [{ outcome: 'ACKNOWLEDGED' }, { outcome: 'REJECTED', reason: 'Zeile 3:\n<Betrag> fehlt' }];
const TIME = expect.stringMatching(/^\d{4}-.*Z$/);

async function published(payload = '<a/>', given = {}) {
  const [partner, id] = [partnerOf(exchange), randomUUID()];
  await partner.publish(id, payload, given);
  return { partner, id };
}
const reaches = (read, status) => eventually(`it is ${status}`, async () => (await read()).json.status === status);
async function inRanges(partner, id, ...ranges) {
  for (const range of ranges) await partner.download(id, { headers: { range: `bytes=${range}` } });
}
async function breakOff(partner, id) {
  const { request, answer } = partner.beginDownload(id);
  await once(request.end(), 'response');
  request.destroy();
  await answer.catch(() => undefined);
  const short = 'SELECT FROM outbound_message WHERE message_id = $1 AND asked_bytes < size';
  await eventually('the break is recorded', async () => (await sql(exchange.databaseUrl, short, [id])).length);
}
const history = async (partner, direction) =>
  (await partner.changes(direction)).json.changes.map(({ status }) => status);
const backdate = (id, column, ago) =>
  Promise.all(
    Object.entries({ outbound_message: 'sent_at', inbound_message: 'received_at' }).map(([table, storedAt]) =>
      sql(
        exchange.databaseUrl,
        `UPDATE ${table} SET ${column ?? storedAt} = now() - $2::interval WHERE message_id = $1`,
        [id, ago],
      ),
    ),
  );

test('a status document has what is set, and nothing else', async () => {
  const headers = {
    'partner-external-reference': 'INV-7',
    'content-type': `${XML}; charset=utf-8`,
    'mes-metadata': btoa('{"a":"b"}'),
  };
  const { partner, id } = await published('<a/>', { headers, query: { groupId: 'g' } });
  await partner.upload(id, '<a/>', { headers });
  const events = [{ action: 'STORED', at: TIME, subject: 'test' }];
  const common = {
    messageId: id,
    bpId: partner.bpId,
    messageType: 'order',
    contentType: XML,
    size: 4,
    sha256: sha256('<a/>'),
    status: 'WAITING',
    storedAt: TIME,
    expiresAt: TIME,
    partnerExternalReference: 'INV-7',
  };
  expect([
    (await partner.status(id)).json,
    (await partner.inboundStatus(id)).json,
    (await partner.sent(`/${id}`)).json,
  ]).toEqual([
    { ...common, events, direction: 'outbound', topicName: 'news', groupId: 'g' },
    { ...common, events, direction: 'inbound', scanStatus: 'NOT_SCANNED' },
    { ...common, direction: 'inbound' },
  ]);
});

test.each([
  ['version 4', 10, (partner, id) => partner.download(id)],
  ['version 3', 10, (partner, id) => partner.download(id, { base: V3 })],
  ['an empty payload', 0, (partner, id) => partner.download(id)],
  ['a resumed range of a file', 200_000, (partner, id) => inRanges(partner, id, '0-4', '5-')],
  [
    'a range that resumes a broken download',
    30_000_000,
    (partner, id) => breakOff(partner, id).then(() => inRanges(partner, id, '1-')),
  ],
  ['ranges that overlap', 100, (partner, id) => inRanges(partner, id, '0-49', '10-69', '60-99')],
  ['a suffix that is all of it', 100, (partner, id) => inRanges(partner, id, '-100')],
])('the last byte sent by %s makes a message DOWNLOADED', async (_, size, download) => {
  const { partner, id } = await published(randomBytes(size));
  await download(partner, id);
  await reaches(() => partner.status(id), 'DOWNLOADED');
  expect((await partner.status(id)).json.downloadedAt).toEqual(TIME);
});

test('next counts for the message that it gives, not for its cursor', async () => {
  const [{ partner, id }, second] = [await published(), randomUUID()];
  await partner.publish(second, 'b');
  await partner.next(id);
  await reaches(() => partner.status(second), 'DOWNLOADED');
  expect(await partner.statusOf(id)).toBe('WAITING');
});

test.each([
  ['a poll', (partner) => partner.poll(), '200'],
  ['a HEAD', (partner, id) => partner.download(id, { method: 'HEAD' }), '200'],
  ['a 304', (partner, id) => partner.download(id, { headers: { 'if-none-match': '*' } }), '200'],
  ['a 406', (partner, id) => partner.download(id, { headers: { accept: 'a/b' } }), '200'],
  [
    'a range before the end',
    (partner, id) => partner.download(id, { headers: { range: 'bytes=0-9' } }),
    '409 ALREADY_DELIVERED',
  ],
  ['its last byte, twice', (partner, id) => inRanges(partner, id, '-1', '-1'), '409 ALREADY_DELIVERED'],
  ['its start and its end', (partner, id) => inRanges(partner, id, '0-9', '49999990-'), '409 ALREADY_DELIVERED'],
  [
    'a broken download, and then its end',
    async (partner, id) => {
      await breakOff(partner, id);
      await inRanges(partner, id, '49999990-');
    },
    '409 ALREADY_DELIVERED',
  ],
  ['a broken download', breakOff, '409 ALREADY_DELIVERED'],
])('%s leaves it WAITING', async (_, look, withdrawal) => {
  const [{ partner, id }, marker] = [await published(Buffer.alloc(50_000_000)), randomUUID()];
  await look(partner, id);
  await partner.publish(marker, 'a');
  await partner.download(marker);
  await reaches(() => partner.status(marker), 'DOWNLOADED');
  expect([await partner.statusOf(id), outcome(await partner.withdraw(id))]).toEqual(['WAITING', withdrawal]);
});

describe.each([
  ['outbound', 'publish', 'download', 'answer', 'status'],
  ['inbound', 'upload', 'collect', 'answerUpload', 'inboundStatus'],
])('an %s message', (direction, put, get, answer, status) => {
  async function stored() {
    const [partner, id] = [partnerOf(exchange), randomUUID()];
    await partner[put](id, 'a', { headers: { 'partner-external-reference': id } });
    return { partner, id, read: () => partner[status](id) };
  }

  test('takes one receipt, which can be repeated and hides nothing', async () => {
    const { partner, id, read } = await stored();
    await partner[get](id);
    const outcomes = [];
    for (const receipt of [NO, { ...NO, reason: 'other' }, ACK])
      outcomes.push(outcome(await partner[answer](id, receipt)));
    expect([outcomes, (await partner[get](id)).text]).toEqual([['204', '204', '409 RECEIPT_CONFLICT'], 'a']);
    expect((await read()).json).toMatchObject({ status: 'REJECTED', reason: NO.reason, answeredAt: TIME });
    const common = {
      position: expect.any(String),
      direction,
      bpId: partner.bpId,
      messageId: id,
      messageType: 'order',
      at: TIME,
    };
    expect((await partner.changes(direction)).json.changes).toEqual([
      { ...common, status: 'DOWNLOADED' },
      { ...common, status: 'REJECTED', reason: NO.reason },
    ]);
  });

  test('keeps only one of two receipts that race', async () => {
    for (let round = 0; round < 10; round++) {
      const { partner, id } = await stored();
      const answers = await Promise.all([ACK, NO].map((receipt) => partner[answer](id, receipt)));
      expect([answers.map(({ status }) => status).sort(), await history(partner, direction)]).toEqual([
        [204, 409],
        [answers[0].status === 204 ? 'ACKNOWLEDGED' : 'REJECTED'],
      ]);
    }
  });

  test('that nobody collects is OVERDUE, then EXPIRED, and is forgotten after 90 days', async () => {
    const { partner, id, read } = await stored();
    await backdate(id, undefined, '73 hours');
    await reaches(read, 'OVERDUE');
    expect(await metric(exchange, `exchange_overdue_messages{direction="${direction}"}`)).toBe(1);
    await backdate(id, 'expires_at', '89 days');
    await reaches(read, 'EXPIRED');
    expect([
      idsIn(await partner.search(direction, { partnerExternalReference: id })),
      outcome(await partner[answer](id, ACK)),
    ]).toEqual([[id], '404 MESSAGE_NOT_FOUND']);
    expect(await history(partner, direction)).toEqual(['OVERDUE', 'EXPIRED']);
    expect(await metric(exchange, `exchange_status_changes_total{direction="${direction}",status="EXPIRED"}`)).toBe(1);
    await backdate(id, 'expires_at', '91 days');
    await eventually('it is forgotten', async () => (await read()).status === 404);
    expect(
      await sql(exchange.databaseUrl, `SELECT FROM ${direction}_message WHERE partner_external_reference = $1`, [id]),
    ).toEqual([]);
    expect(outcome(await partner[put](id, 'a'))).toBe('409 MESSAGE_EXPIRED');
  });

  test('whose download ended unrecorded is corrected by a receipt, even once it is EXPIRED', async () => {
    const { partner, id, read } = await stored();
    await sql(exchange.databaseUrl, `UPDATE ${direction}_message SET download_started = true WHERE message_id = $1`, [
      id,
    ]);
    await backdate(id, 'expires_at', '1 day');
    await reaches(read, 'EXPIRED');
    expect([outcome(await partner[answer](id, ACK)), (await read()).json.status]).toEqual(['204', 'ACKNOWLEDGED']);
  });

  test('that was downloaded can be answered after it has expired', async () => {
    const { partner, id, read } = await stored();
    await partner[get](id);
    await reaches(read, 'DOWNLOADED');
    await backdate(id, 'expires_at', '1 day');
    expect([outcome(await partner[answer](id, ACK)), await history(partner, direction)]).toEqual([
      '204',
      ['DOWNLOADED', 'ACKNOWLEDGED'],
    ]);
  });
});

test.each([
  [{}, 'Field outcome must be ACKNOWLEDGED or REJECTED'],
  [{ ...ACK, note: 'a' }, 'has the unknown field note'],
  [{ ...NO, reason: 'a\0' }, 'Field reason holds a control character'],
  [{ ...NO, reason: 'ü'.repeat(2049) }, 'over the limit of 4096 bytes'],
  [Buffer.from('{"outcome":"REJECTED","reason":"\xfc"}', 'latin1'), 'not valid UTF-8'],
])('a wrong receipt is refused with its cause (%#)', async (body, detail) => {
  const { partner, id } = await published();
  expect((await partner.answer(id, body)).json).toMatchObject({ status: 400, detail: expect.stringContaining(detail) });
});

test("a partner can neither answer nor see another's messages", async () => {
  const [{ partner, id }, other] = [await published(), partnerOf(exchange)];
  await partner.upload(id, 'a');
  expect([outcome(await other.answer(id, ACK)), outcome(await other.sent(`/${id}`))]).toEqual(
    Array(2).fill('404 MESSAGE_NOT_FOUND'),
  );
  expect([idsIn(await other.sent('', { query: { messageId: id } })), idsIn(await partner.sent(''))]).toEqual([
    [],
    [id],
  ]);
  expect((await other.sent('', { query: { bpId: partner.bpId } })).status).toBe(400);
});

test('a cursor sees each change once while two replicas record many', async () => {
  const [bpId, ids, seen] = [randomUUID(), newIds(200), []];
  const clients = [exchange, await startExchange(exchange.shared)].map((replica) => partnerOf(replica, bpId));
  await sql(
    exchange.databaseUrl,
    `CREATE FUNCTION linger() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.03); RETURN NULL; END';
     CREATE TRIGGER linger AFTER INSERT ON status_change FOR EACH ROW WHEN (NEW.position % 10 = 0) EXECUTE FUNCTION linger()`,
  );
  const queue = ids.entries();
  const workers = Array.from({ length: 12 }, async () => {
    for (const [n, id] of queue) {
      await clients[n % 2].publish(id, 'a');
      expect((await (n % 3 ? clients[n % 2].answer(id, ACK) : clients[n % 2].withdraw(id))).status).toBeLessThan(300);
    }
  });
  for (let turn = 0; seen.length < ids.length; turn++) {
    const { changes } = (
      await clients[turn % 2].changes('outbound', { after: seen.at(-1)?.position }, { prefer: 'wait=10' })
    ).json;
    if (changes.length === 0) break;
    seen.push(...changes);
  }
  await Promise.all(workers);
  expect(seen.map(({ messageId }) => messageId).sort()).toEqual(ids.sort());
  expect((await clients[0].describe()).json).toMatchObject({ waiting: 0, waitingBytes: 0 });
});

test('a position of the inbound feed is none of the feed of changes', async () => {
  const partner = partnerOf(exchange);
  await partner.upload(randomUUID(), 'a');
  const [{ position }] = (await partner.feed()).json.messages;
  expect(outcome(await partner.changes('inbound', { after: position }))).toBe('400 UNKNOWN_POSITION');
});

test('every refusal and every write is logged with its partner, subject and code', async () => {
  const [partner, id] = [partnerOf(exchange, 'Müller'), randomUUID()];
  const line = async (answering) => {
    const requestId = (await answering).headers['x-request-id'];
    const found = () => exchange.program.output.split('\n').find((text) => text.includes(requestId));
    const { bpId, subject, code } = JSON.parse(await eventually('it is logged', found));
    return [bpId, subject, code];
  };
  expect([
    await line(partner.upload(id, 'a')),
    await line(partner.download(id)),
    await line(partner.poll({ headers: { 'bp-id': 'other' } })),
    await line(partner.answerUpload(id, ACK)),
    await line(partner.answerUpload(id, NO)),
    await line(partner.withdraw(id)),
    await line(send(`${exchange.url}${V3}`, { headers: { 'bp-id': 'acme' } })),
  ]).toEqual([
    ['Müller', 'test', undefined],
    ['Müller', 'test', 'MESSAGE_NOT_FOUND'],
    ['other', 'test', 'FORBIDDEN'],
    ['Müller', 'test', undefined],
    ['Müller', 'test', 'RECEIPT_CONFLICT'],
    ['Müller', 'operator', 'MESSAGE_NOT_FOUND'],
    ['acme', undefined, 'UNAUTHORIZED'],
  ]);
});

test('a publish that is repeated into another topic is 201, with a warning', async () => {
  const { partner, id } = await published();
  expect((await partner.publish(id, '<a/>', { query: { topicName: 'other' } })).status).toBe(201);
  await eventually('it warns', () =>
    exchange.program.output.includes(`"messageId":"${id}","topicName":"other","storedTopicName":"news"`),
  );
});

test('receipts that come together each get their own outcome, and of two for one message one wins', async () => {
  const [partner, ids] = [partnerOf(exchange), newIds(60)];
  await Promise.all(ids.map((id) => partner.publish(id, 'a')));
  const receiptsFor = (id) =>
    [{ outcome: 'ACKNOWLEDGED' }, { outcome: 'REJECTED', reason: id }].sort(() => (id < '8' ? -1 : 1));
  const answers = await Promise.all(
    ids.map((id) => Promise.all(receiptsFor(id).map((receipt) => partner.answer(id, receipt)))),
  );
  for (const [index, id] of ids.entries()) {
    const codes = answers[index].map(({ status }) => status);
    const { status, reason } = (await partner.status(id)).json;
    expect([codes.toSorted(), { outcome: status, reason }]).toEqual([[204, 409], receiptsFor(id)[codes.indexOf(204)]]);
  }
  expect((await partner.changes('outbound')).json.changes).toHaveLength(60);
});
