import { randomBytes, randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { eventually, sql } from '@waypost/testing';
import pg from 'pg';
import {
  idsIn,
  logLines,
  metric,
  newIds,
  outcome,
  partnerOf,
  payloadFiles,
  sha256,
  startExchange,
} from './exchange.js';

const exchange = await startExchange({
  '.sweep-interval': '1s',
  '.message-types': [
    { name: 'lasting', retention: '3650d', 'overdue-after': '30d' },
    { name: 'binding', 'overdue-after': '1s', 'receipt-required': true },
  ],
});
const [ACK, DAY, LATER] = [{ outcome: 'ACKNOWLEDGED' }, 86_400_000, '2099-01-01T00:00:00.000Z'];
const typed = (type) => ({ headers: { 'message-type': type } });
const audited = async (partner) =>
  (await partner.operate('GET', '/audit', { query: { bpId: partner.bpId } })).json.entries;

describe.each([
  ['outbound', 'publish', 'download', 'answer', 'status', 'poll', 'sent_at'],
  ['inbound', 'upload', 'collect', 'answerUpload', 'inboundStatus', 'feed', 'received_at'],
])('an %s message', (direction, put, get, answer, status, list, storedAt) => {
  async function stored(type = 'order', payload = 'a', partner = partnerOf(exchange)) {
    const [id, before] = [randomUUID(), payloadFiles(exchange)];
    await partner[put](id, payload, typed(type));
    const path = direction === 'inbound' ? `/inbound/${id}` : `/outbound/${partner.bpId}/${id}`;
    const read = async () => (await partner[status](id)).json;
    return {
      partner,
      id,
      read,
      file: payloadFiles(exchange).find((file) => !before.includes(file)),
      reaches: (wanted) => eventually(`it is ${wanted}`, async () => (await read()).status === wanted),
      extend: (until) => partner.operate('POST', `${path}/extension`, { body: { until } }),
      set: (values) =>
        sql(exchange.databaseUrl, `UPDATE ${direction}_message SET ${values} WHERE message_id = '${id}'`),
    };
  }

  test("has its type's retention and its type's time until it is overdue", async () => {
    const [usual, lasting] = [await stored(), await stored('lasting')];
    const days = ({ storedAt, expiresAt }) => Math.round((new Date(expiresAt) - new Date(storedAt)) / DAY);
    expect([days(await usual.read()), days(await lasting.read())]).toEqual([14, 3650]);
    for (const message of [lasting, usual]) await message.set(`${storedAt} = now() - interval '29 days'`);
    await usual.reaches('OVERDUE');
    expect((await lasting.read()).status).toBe('WAITING');
  });

  test('without its required receipt is UNANSWERED, until the receipt comes', async () => {
    const [usual, binding] = [await stored(), await stored('binding')];
    for (const { partner, id } of [usual, binding]) await partner[get](id);
    await binding.reaches('UNANSWERED');
    const count = () => metric(exchange, `exchange_unanswered_messages{direction="${direction}"}`);
    expect([(await usual.read()).status, await count()]).toEqual(['DOWNLOADED', 1]);
    await binding.partner[answer](binding.id, ACK);
    expect([(await binding.read()).status, await count()]).toEqual(['ACKNOWLEDGED', 0]);
  });

  test('is extended once, and never shortened', async () => {
    const { partner, extend } = await stored();
    const answers = [
      await extend(LATER),
      await extend(LATER),
      await extend('2098-01-01T00:00:00+01:00'),
      await extend('2099-01-01'),
    ];
    expect(answers.map(({ json }) => json.expiresAt ?? json.detail)).toEqual([
      LATER,
      LATER,
      expect.stringContaining('must be later'),
      expect.stringContaining('must be a time'),
    ]);
    expect(await audited(partner)).toMatchObject([{ action: 'EXTENDED', direction, until: LATER }]);
  });

  test('cannot be extended once it has expired or was erased', async () => {
    const [expired, erased] = [await stored(), await stored()];
    await Promise.all([expired.set('expires_at = now()'), erased.partner.erase(direction, erased.id)]);
    expect([outcome(await expired.extend(LATER)), outcome(await erased.extend(LATER))]).toEqual(
      Array(2).fill('409 PAYLOAD_GONE'),
    );
  });

  test('is left out of a list of unanswered ones once it has a receipt', async () => {
    const [partner, ids] = [partnerOf(exchange), newIds(3)];
    for (const id of ids) await partner[put](id, 'a').then(() => partner[get](id));
    await partner[answer](ids[1], { outcome: 'REJECTED' });
    expect([idsIn(await partner[list]({ query: { unanswered: 'true' } })), idsIn(await partner[list]())]).toEqual([
      [ids[0], ids[2]],
      ids,
    ]);
  });

  test('whose file is damaged is broken off, then refused, and delivered once the file is repaired', async () => {
    const payload = randomBytes(3_000_000);
    const { partner, id, file, read, reaches } = await stored('order', payload);
    const count = () => metric(exchange, `exchange_damaged_payloads_total{direction="${direction}"}`);
    const before = await count();
    writeFileSync(file, readFileSync(file).fill(0, 100, 104));
    await expect(partner[get](id)).rejects.toMatchObject({ code: 'ECONNRESET' });
    for (const headers of [{}, { range: 'bytes=2000000-' }]) {
      const refused = await partner[get](id, { headers });
      expect([outcome(refused), refused.headers['message-id']]).toEqual(['503 PAYLOAD_DAMAGED', id]);
    }
    expect([(await read()).status, (await count()) - before]).toEqual(['WAITING', 3]);
    expect(logLines(exchange)).toContainEqual(expect.objectContaining({ msg: 'a payload is damaged', messageId: id }));
    writeFileSync(file, payload);
    expect(sha256((await partner[get](id)).bytes)).toBe(sha256(payload));
    await reaches('DOWNLOADED');
  });

  test('whose first bytes are damaged is not completed by a range either', async () => {
    const { partner, id, file } = await stored('order', randomBytes(100_000));
    writeFileSync(file, readFileSync(file).fill(0, 100, 104));
    const part = async (range) => outcome(await partner[get](id, { headers: { range } }));
    expect([await part('bytes=0-999'), await part('bytes=1000-')]).toEqual(['206', '503 PAYLOAD_DAMAGED']);
  });

  test.each(['abd', 'ab'])('whose row holds %s in place of abc is refused', async (bytes) => {
    const { partner, id, set } = await stored('order', 'abc');
    await set(`payload = '${bytes}'`);
    expect(outcome(await partner[get](id))).toBe('503 PAYLOAD_DAMAGED');
  });
});

describe('a redelivery', () => {
  const redeliver = (partner, id, messageId) =>
    partner.operate('POST', `/outbound/${partner.bpId}/${id}/redelivery`, { body: { messageId } });

  test.each([0, 100, 3_000_000])(
    'of %i bytes has all that its original had, outlives it, and can be repeated',
    async (size) => {
      const [partner, [id, copy], payload] = [partnerOf(exchange), newIds(2), randomBytes(size)];
      const headers = {
        'partner-topic': 't',
        'partner-external-reference': 'r',
        'mes-metadata': btoa('{"a":"b"}'),
        'content-disposition': 'attachment; filename=a.xml',
      };
      await partner.publish(id, payload, { headers, query: { groupId: 'g' } });
      const [listed] = (await partner.poll()).json.messages;
      const first = await redeliver(partner, id, copy);
      await partner.erase('outbound', id);
      expect([
        first.status,
        first.json.copyOf,
        first.json.fileName,
        (await redeliver(partner, id, copy)).status,
      ]).toEqual([201, id, 'a.xml', 201]);
      expect((await partner.poll({ query: { lastMessageId: id } })).json.messages).toEqual([
        { ...listed, messageId: copy },
      ]);
      expect(sha256((await partner.download(copy)).bytes)).toBe(sha256(payload));
      expect(await audited(partner)).toMatchObject([
        { action: 'ERASED' },
        { action: 'REDELIVERED', messageId: id, copyId: copy },
      ]);
    },
  );

  test('is refused if its original is erased while the payload is copied', async () => {
    const [partner, [id, copy], gate] = [partnerOf(exchange), newIds(2), new pg.Client(exchange.databaseUrl)];
    await partner.publish(id, randomBytes(100_000));
    await gate.connect();
    await gate.query('BEGIN; LOCK loose_payload IN SHARE MODE');
    const answer = redeliver(partner, id, copy);
    const waiting = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock' AND query LIKE 'INSERT INTO "loose%'`;
    await eventually('the copy has begun', async () => (await sql(exchange.databaseUrl, waiting)).length);
    await gate.query(`UPDATE outbound_message SET swept = true, erased_at = now() WHERE message_id = '${id}'; COMMIT`);
    await gate.end();
    expect([outcome(await answer), idsIn(await partner.poll())]).toEqual(['409 PAYLOAD_GONE', []]);
  });

  test('needs a free id, an open partner and a whole payload', async () => {
    const [partner, [id, twin, withdrawn, damaged]] = [partnerOf(exchange), newIds(4)];
    for (const each of [id, twin, withdrawn, damaged]) await partner.publish(each, 'a');
    await partner.withdraw(withdrawn);
    await sql(exchange.databaseUrl, `UPDATE outbound_message SET payload = 'b' WHERE message_id = $1`, [damaged]);
    const answers = [
      await redeliver(partner, id, id),
      await redeliver(partner, id, twin),
      await redeliver(partner, withdrawn, randomUUID()),
      await redeliver(partner, damaged, randomUUID()),
    ];
    await partner.configure({ closed: true });
    expect([...answers, await redeliver(partner, id, randomUUID())].map(outcome)).toEqual([
      '409 MESSAGE_CONFLICT',
      '409 MESSAGE_CONFLICT',
      '409 PAYLOAD_GONE',
      '503 PAYLOAD_DAMAGED',
      '422 PARTNER_CLOSED',
    ]);
  });
});
