import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:net';
import { begin, eventually, send, sql } from '@waypost/testing';
import pg from 'pg';
import {
  gateway,
  idsIn,
  INTERNAL,
  ownIssuer,
  PUBLISH,
  XML,
  metric,
  newIds,
  outcome,
  partnerOf,
  POLL,
  startExchange,
  UPLOAD,
  V3,
  V4,
} from './exchange.js';

const exchange = await startExchange({ '.limits.memory-budget-bytes': 96_000_000 });
const claimed = () => metric(exchange, 'exchange_claimed_memory_bytes');
const allIsReleased = () => eventually('nothing is claimed', async () => (await claimed()) === 0);

/** Copies the only message of a mailbox. `changes` are pairs of a column and its value, in terms of `i`. */
function multiply({ databaseUrl }, bpId, count, changes = '') {
  return sql(
    databaseUrl,
    `INSERT INTO outbound_message
     SELECT copy.* FROM outbound_message m, generate_series(2, ${count}) i,
       jsonb_populate_record(m, jsonb_build_object('message_id', gen_random_uuid(), 'position', i ${changes})) copy
     WHERE m.mailbox_id = (SELECT id FROM mailbox WHERE bp_id = '${bpId}');
     UPDATE mailbox SET last_position = ${count} WHERE bp_id = '${bpId}'`,
  );
}

function leaveUnread(count, { bpId }, path) {
  const authorization = gateway.bearer({ bproles: { [bpId]: [POLL, UPLOAD] } });
  return Array.from({ length: count }, () => {
    const socket = connect(Number(new URL(exchange.url).port), '127.0.0.1').on('error', () => undefined);
    socket
      .pause()
      .write(`GET ${path} HTTP/1.1\r\nhost: a\r\nbp-id: ${bpId}\r\nauthorization: ${authorization}\r\n\r\n`);
    return socket;
  });
}

async function whileLocked({ databaseUrl }, lock, work) {
  const holder = new pg.Client(databaseUrl);
  await holder.connect();
  await holder.query(`BEGIN; ${lock}`);
  return work().finally(() => holder.end());
}

describe('memory', () => {
  test("a partner's unread lists stop at its share, and another partner reads its long list whole", async () => {
    const [hog, quiet] = [partnerOf(exchange), partnerOf(exchange)];
    const headers = { 'mes-metadata': btoa(JSON.stringify({ a: 'x'.repeat(6000) })) };
    for (const partner of [hog, quiet]) await partner.publish(randomUUID(), '<a/>', { headers });
    await Promise.all([multiply(exchange, hog.bpId, 3000), multiply(exchange, quiet.bpId, 300)]);
    const sockets = leaveUnread(60, hog, `${V4}?size=3000`);
    await eventually(
      'the share is used up',
      async () => outcome(await hog.poll({ query: { size: 32 } })) === '429 SHARE_EXCEEDED',
    );
    expect(await claimed()).toBeLessThan(96_000_000 / 2);
    expect(new Set(idsIn(await quiet.poll())).size).toBe(300);
    for (const socket of sockets) socket.destroy();
    await allIsReleased();
  });

  test("a partner's unread searches stop at its share too, and a page is cut by its size", async () => {
    const [hog, quiet, long] = [partnerOf(exchange), partnerOf(exchange), 'x'.repeat(1000)];
    const headers = { 'message-type': long, 'partner-topic': long, 'partner-external-reference': long };
    await hog.upload(randomUUID(), '<a/>', { headers });
    await sql(
      exchange.databaseUrl,
      `INSERT INTO inbound_message SELECT copy.* FROM inbound_message m, generate_series(1, 3000) i,
         jsonb_populate_record(m, jsonb_build_object('message_id', md5(i::text)::uuid)) copy WHERE m.bp_id = '${hog.bpId}'`,
    );
    const sockets = leaveUnread(10, hog, '/api/partner/v4/sent?size=3000');
    await Promise.all(sockets.map((socket) => once(socket, 'readable')));
    expect(await claimed()).toBeLessThan(96_000_000 / 2);
    expect(outcome(await hog.sent('', { query: { size: 3000 } }))).toBe('429 SHARE_EXCEEDED');
    expect(outcome(await quiet.sent(''))).toBe('200');
    for (const socket of sockets) socket.destroy();
    await allIsReleased();
    const pages = [(await hog.sent('', { query: { size: 4000 } })).json];
    while (pages.at(-1).next)
      pages.push((await hog.sent('', { query: { size: 4000, after: pages.at(-1).next } })).json);
    const ids = pages.flatMap(({ messages }) => messages.map(({ messageId }) => messageId));
    expect([pages.length, ids.length, new Set(ids).size]).toEqual([3, 3001, 3001]);
  });

  test("an application's stalled publishes have one share, however many partners they are for", async () => {
    const authorization = ownIssuer.bearer({ sub: 'broadcaster', userroles: [PUBLISH] });
    const uploads = newIds(80).map((id) => {
      const headers = { authorization, 'bp-id': id, 'message-type': 'a', 'content-type': XML, 'content-length': 1e7 };
      const { request, answer } = begin(`${exchange.url}${INTERNAL}/${id}?topicName=t`, { method: 'PUT', headers });
      request.write('<');
      return { request, answer };
    });
    expect(outcome(await Promise.any(uploads.map(({ answer }) => answer)))).toBe('429 SHARE_EXCEEDED');
    expect(await claimed()).toBeLessThan(96_000_000 / 2);
    for (const { request } of uploads) request.destroy();
    await allIsReleased();
  });

  test('version 3 uploads that stall in huge tags are refused beyond the share, and a large document still passes', async () => {
    const [hog, quiet] = [partnerOf(exchange), partnerOf(exchange)];
    const uploads = newIds(6).map((id) => hog.beginUpload(id, { base: V3, headers: { 'content-length': 1e8 } }));
    for (const { request } of uploads) request.write(`<a b="${'c'.repeat(4_000_000)}`);
    expect(outcome(await Promise.any(uploads.map(({ answer }) => answer)))).toBe('429 SHARE_EXCEEDED');
    expect((await quiet.upload(randomUUID(), `<a>${'<b>text</b>'.repeat(400_000)}</a>`, { base: V3 })).status).toBe(
      201,
    );
    for (const { request } of uploads) request.destroy();
    await allIsReleased();
  });

  test('more large uploads and downloads than the share holds take turns, and all succeed', async () => {
    const [partner, ids, body] = [partnerOf(exchange), newIds(60), Buffer.alloc(1_500_000)];
    const statuses = async (call) => new Set((await Promise.all(ids.map(call))).map(({ status }) => status));
    expect(await statuses((id) => partner.upload(id, body))).toEqual(new Set([201]));
    expect(await statuses((id) => partner.collect(id))).toEqual(new Set([200]));
    await allIsReleased();
  });
});

describe('the database', () => {
  test('while one mailbox is locked, publishes to others are stored, and its own follow afterwards, once each', async () => {
    const [locked, ...others] = Array.from({ length: 6 }, () => partnerOf(exchange));
    const [first, ...ids] = newIds(21);
    await locked.publish(first, '<a/>');
    let held;
    await whileLocked(exchange, `SELECT FROM mailbox WHERE bp_id = '${locked.bpId}' FOR UPDATE`, async () => {
      held = Promise.all(ids.map((id) => locked.publish(id, '<a/>')));
      const answers = await Promise.all(others.flatMap((other) => ids.map((id) => other.publish(id, '<a/>'))));
      expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([201]));
      expect(idsIn(await locked.poll())).toEqual([first]);
    });
    expect(new Set((await held).map(({ status }) => status))).toEqual(new Set([201]));
    expect(idsIn(await locked.poll()).sort()).toEqual([first, ...ids].sort());
    for (const other of others) expect(idsIn(await other.poll()).sort()).toEqual(ids.toSorted());
  });

  test("a partner's slow searches and look-ups leave connections for the others", async () => {
    const [hog, quiet] = [partnerOf(exchange), partnerOf(exchange)];
    let stuck;
    await whileLocked(exchange, 'LOCK inbound_message', async () => {
      stuck = Promise.all(newIds(30).flatMap((id) => [hog.sent(''), hog.sent(`/${id}`)]));
      const waiting = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`;
      await eventually('they wait', async () => (await sql(exchange.databaseUrl, waiting)).length >= 5);
      expect(outcome(await quiet.poll())).toBe('200');
    });
    expect(new Set((await stuck).map(outcome))).toEqual(new Set(['200', '404 MESSAGE_NOT_FOUND']));
  });

  test("an application's slow downloads leave connections for the others", async () => {
    const [hog, quiet] = [partnerOf(exchange), partnerOf(exchange)];
    let stuck;
    await whileLocked(exchange, 'LOCK inbound_message', async () => {
      stuck = Promise.all(newIds(60).map((id) => hog.collect(id)));
      const waiting = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock' AND query LIKE '%AS wanted%'`;
      await eventually('they wait', async () => (await sql(exchange.databaseUrl, waiting)).length);
      expect([outcome(await quiet.poll()), (await sql(exchange.databaseUrl, waiting)).length <= 2]).toEqual([
        '200',
        true,
      ]);
    });
    expect(new Set((await stuck).map(outcome))).toEqual(new Set(['404 MESSAGE_NOT_FOUND']));
  });

  test('readiness is answered while every connection of the pool waits', async () => {
    const own = await startExchange({ 'datasource.pool-size': 2 });
    const partner = partnerOf(own);
    let stuck;
    await whileLocked(own, 'LOCK outbound_message', async () => {
      stuck = Promise.all(newIds(5).map((id) => partner.status(id)));
      const waiting = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`;
      await eventually('both wait', async () => (await sql(own.databaseUrl, waiting)).length === 2);
      expect((await send(`${own.url}/health/ready`)).status).toBe(200);
    });
    expect((await stuck).map(({ status }) => status)).toEqual(Array(5).fill(404));
  });

  test('a poll with several filters lists only the messages that match all of them', async () => {
    const own = await startExchange({ 'datasource.pool-size': 2 });
    const partner = partnerOf(own);
    const filters = ['topicName', 'groupId', 'partnerTopic', 'partnerExternalReference'];
    const mixes = Array.from({ length: 16 }, (_, bits) => filters.filter((_, at) => (bits >> at) & 1)).filter(
      (mix) => mix.length > 1,
    );
    const poll = async (mix, valueAt) =>
      idsIn(
        await partner.poll({ query: { size: 3, ...Object.fromEntries(mix.map((name, at) => [name, valueAt(at)])) } }),
      );
    for (const mix of mixes) await poll(mix, () => 'a');
    await partner.publish(randomUUID(), '<a/>');
    // Each value alone matches half of the messages, and two different ones match none.
    const columns = ['topic_name', 'group_id', 'partner_topic', 'partner_external_reference'];
    await multiply(own, partner.bpId, 5000, columns.map((column) => `, '${column}', 'v' || i % 2`).join(''));
    for (const mix of mixes) {
      expect(await poll(mix, (at) => (at === 0 ? 'v0' : 'v1'))).toEqual([]);
      expect(await poll(mix, () => 'v1')).toHaveLength(3);
    }
  });

  test('a poll with one filter reads no row that it does not list, even on a plan made for an empty table', async () => {
    const own = await startExchange({ 'datasource.pool-size': 2 });
    const partner = partnerOf(own);
    await sql(own.databaseUrl, 'ALTER TABLE outbound_message SET (autovacuum_enabled = false)');
    const filters = ['topicName', 'groupId', 'partnerTopic', 'partnerExternalReference'];
    const pollEach = () =>
      Promise.all(filters.map(async (name) => idsIn(await partner.poll({ query: { [name]: 'none' } }))));
    await pollEach();
    await partner.publish(randomUUID(), '<a/>');
    await multiply(
      own,
      partner.bpId,
      5000,
      `, 'group_id', 'v', 'partner_topic', 'v', 'partner_external_reference', 'v'`,
    );
    expect(await pollEach()).toEqual([[], [], [], []]);
    // A backend reports what it has read when it ends.
    await own.program.stop();
    const reads = `SELECT sum(idx_scan)::int AS scans, sum(idx_tup_read)::int AS entries FROM pg_stat_user_indexes
      WHERE relname = 'outbound_message' AND indexrelname ~ 'by_(position|topic|group|partner_topic|reference)'`;
    await eventually(
      'the scans are counted',
      async () => (await sql(own.databaseUrl, reads))[0].scans >= filters.length,
      10,
    );
    expect((await sql(own.databaseUrl, reads))[0].entries).toBeLessThan(500);
  });

  test("slow polls with several filters take one connection, and hold up neither another partner's nor simple ones", async () => {
    const own = await startExchange();
    const [noisy, quiet, id] = [partnerOf(own), partnerOf(own), randomUUID()];
    const query = { topicName: 'news', groupId: 'g' };
    await noisy.publish(randomUUID(), 'a', { query });
    await quiet.publish(id, 'a', { query });
    // Whether an expired message is listed depends on the table relay, so only the noisy partner's polls read it.
    const gate = new pg.Client(own.databaseUrl);
    await gate.connect();
    await gate.query(`
      UPDATE outbound_message SET expires_at = now(), event_order = 1 WHERE message_id <> '${id}';
      UPDATE relay SET configured = true WHERE event = 'sent';
      CREATE FUNCTION held() RETURNS boolean LANGUAGE plpgsql AS 'BEGIN
        IF current_query() LIKE ''%AS poll%'' THEN PERFORM pg_advisory_xact_lock_shared(1); END IF; RETURN true; END';
      ALTER TABLE relay RENAME TO plain_relay;
      CREATE VIEW relay AS SELECT * FROM plain_relay WHERE held();
      SELECT pg_advisory_lock(1)`);
    const stuck = Array.from({ length: 20 }, () => noisy.poll({ query }));
    const waiting = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'`;
    await eventually('one waits', async () => (await sql(own.databaseUrl, waiting)).length);
    expect([
      idsIn(await quiet.poll({ query })),
      idsIn(await quiet.poll()),
      (await sql(own.databaseUrl, waiting)).length,
    ]).toEqual([[id], [id], 1]);
    await gate.end();
    expect((await Promise.all(stuck)).map(outcome)).toEqual(Array(20).fill('200'));
  });
});
