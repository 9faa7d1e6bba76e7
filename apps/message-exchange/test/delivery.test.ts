import { randomBytes, randomUUID } from 'node:crypto';
import { eventually, send, sql, startOwnPostgres, startProxy } from '@waypost/testing';
import pg from 'pg';
import { idsIn, metric, newIds, outcome, partnerOf, payloadFiles, sha256, startExchange } from './exchange.js';

const postgres = await startOwnPostgres();
const proxy = await startProxy(postgres.url);
const settings = { '.limits.max-waiting-polls-per-partner': 20, '.limits.max-wait': '50s', '.sweep-interval': '1s' };
const one = await startExchange({
  ...settings,
  'datasource.url': proxy.url,
  'datasource.timeout': '3s',
  'datasource.pool-size': 4,
});
const two = await startExchange({ ...settings, 'datasource.url': postgres.url, 'data-dir': one.dataDir });

const onBoth = (bpId = randomUUID()) => [partnerOf(one, bpId), partnerOf(two, bpId)];
const waiting = (count, exchange = one) =>
  eventually(`${count} polls wait`, async () => (await metric(exchange, 'exchange_waiting_polls')) === count);
const WAIT = { prefer: 'wait=50' };

describe.each([
  ['publish', 'poll', 'outbound_message', (last) => ({ lastMessageId: last?.messageId })],
  ['upload', 'feed', 'inbound_message', (last) => ({ after: last?.position })],
])('%s and %s', (put, list, table, cursorOf) => {
  test('a message whose commit is slow is not overtaken', async () => {
    const [[here, there], [slow, fast]] = [onBoth(), newIds(2)];
    const gate = new pg.Client(postgres.url);
    await gate.connect();
    // It sleeps, since a publish that waits for a lock gives up its position and starts over.
    await gate.query(`
      SELECT pg_advisory_lock(1);
      CREATE OR REPLACE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS
        'BEGIN WHILE NOT pg_try_advisory_xact_lock(1) LOOP PERFORM pg_sleep(0.02); END LOOP; RETURN NULL; END';
      CREATE TRIGGER hold AFTER INSERT ON ${table} FOR EACH ROW WHEN (NEW.message_id = '${slow}') EXECUTE FUNCTION hold()`);
    const blocked = async () =>
      (await gate.query(`SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock' OR wait_event = 'PgSleep'`))
        .rowCount;
    const first = there[put](slow, 'a');
    await eventually('the first is held', async () => (await blocked()) === 1);
    let overtook = false;
    const second = there[put](fast, 'b').then(() => (overtook = true));
    await eventually('the second is held or done', async () => overtook || (await blocked()) === 2);
    const meanwhile = idsIn(await here[list]());
    await gate.end();
    await Promise.all([first, second]);
    expect([meanwhile, idsIn(await here[list]())]).toEqual([[], [slow, fast]]);
  });

  test('a cursor sees each message once while many clients write through two replicas', async () => {
    const [clients, ids, seen] = [onBoth(), newIds(600), []];
    const queue = ids.entries();
    const writers = Array.from({ length: 24 }, async () => {
      for (const [n, id] of queue)
        expect((await clients[n % 2][put](id, randomBytes(n % 20 ? 50 : 100_000))).status).toBe(201);
    });
    for (let turn = 0; seen.length < ids.length; turn++) {
      const page = (await clients[turn % 2][list]({ query: cursorOf(seen.at(-1)), headers: { prefer: 'wait=10' } }))
        .json.messages;
      if (page.length === 0) break;
      seen.push(...page);
    }
    await Promise.all(writers);
    expect(seen.map(({ messageId }) => messageId).sort()).toEqual(ids.sort());
  });

  test('a read that starts after a 201 sees the message on the other replica', async () => {
    await Promise.all(
      Array.from({ length: 16 }, async () => {
        const [here, there] = onBoth();
        for (const id of newIds(10)) {
          await here[put](id, 'a');
          expect(idsIn(await there[list]()).at(-1)).toBe(id);
        }
      }),
    );
  });

  test('a commit whose reply is lost gives 503, keeps its payload, and can be repeated', async () => {
    const [[here], id, payload] = [onBoth(), randomUUID(), randomBytes(200_000)];
    const files = payloadFiles(one).length;
    proxy.loseReplyTo(id);
    expect(outcome(await here[put](id, payload))).toBe('503 DATABASE_UNAVAILABLE');
    expect(idsIn(await here[list]())).toEqual([id]);
    expect((await here[put](id, payload)).status).toBe(201);
    expect(await sql(postgres.url, 'SELECT FROM loose_payload')).toEqual([]);
    expect(sha256((await here[put === 'upload' ? 'collect' : 'download'](id)).bytes)).toBe(sha256(payload));
    expect([idsIn(await here[list]()), payloadFiles(one).length]).toEqual([[id], files + 1]);
  });

  test('a message that the database refuses does not fail those that are committed with it', async () => {
    const [[, there], [bad, ...good]] = [onBoth(), newIds(40)];
    await sql(postgres.url, `ALTER TABLE ${table} ADD CHECK (message_id <> '${bad}')`);
    const answers = await Promise.all([...good.slice(0, 20), bad, ...good.slice(20)].map((id) => there[put](id, 'a')));
    expect(answers.map(outcome).filter((text) => text !== '201')).toEqual(['500 INTERNAL_ERROR']);
    expect(answers[20].text).not.toContain(table);
    expect(idsIn(await there[list]()).sort()).toEqual(good.sort());
  });

  test('a waiting read is woken from the other replica, even when the listening connection has dropped', async () => {
    const [[here, there], id] = [onBoth(), randomUUID()];
    const answer = here[list]({ headers: WAIT });
    await waiting(1);
    await sql(
      postgres.url,
      `SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory' UNION ALL
      SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE query = 'SELECT 1' OR query LIKE '%LISTEN "%' AND pid <> pg_backend_pid()`,
    );
    await eventually('the other replica takes it', async () => (await there[put](id, 'a')).status === 201);
    expect(idsIn(await answer)).toEqual([id]);
  });
});

test('a message whose statement is too slow fails alone, not with its batch or the queue behind it', async () => {
  const [slow, ...others] = newIds(60);
  await sql(
    postgres.url,
    `CREATE FUNCTION crawl() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(60); RETURN NULL; END';
     CREATE TRIGGER crawl AFTER INSERT ON outbound_message FOR EACH ROW WHEN (NEW.message_id = '${slow}') EXECUTE FUNCTION crawl()`,
  );
  const ids = [...others.slice(0, 30), slow, ...others.slice(30)];
  const partners = ids.map(() => partnerOf(one));
  const answers = await Promise.all(ids.map((id, n) => partners[n].publish(id, 'a')));
  expect(answers.map(outcome)).toEqual(ids.map((id) => (id === slow ? '503 DATABASE_UNAVAILABLE' : '201')));
});

test('a waiting poll finds a message that nobody was told of', async () => {
  const [[here, there], [first, second]] = [onBoth(), newIds(2)];
  await there.publish(first, 'a');
  const answer = here.next(first, { headers: WAIT });
  await waiting(1);
  await sql(
    postgres.url,
    `WITH box AS (UPDATE mailbox SET last_position = last_position + 1 WHERE bp_id = $1 RETURNING *)
     INSERT INTO outbound_message (mailbox_id, message_id, position, sent_at, expires_at, size, message_type, content_type, topic_name, sha256, payload)
     SELECT id, $2, last_position, now(), 'infinity', 1, 't', 'a/b', 't', sha256('b'), 'b' FROM box`,
    [here.bpId, second],
  );
  expect((await answer).text).toBe('b');
});

test('a wait ends empty when its time is up, is capped, and is not ended by a message that does not match', async () => {
  const [[here, there], id] = [onBoth(), randomUUID()];
  const empty = await here.poll({ headers: { prefer: 'respond-async, wait=1' } });
  expect([idsIn(empty), empty.headers['preference-applied']]).toEqual([[], 'wait=1']);
  const answer = here.poll({ query: { topicName: 'wanted' }, headers: { prefer: 'wait=9999' } });
  await waiting(1);
  await there.publish(randomUUID(), 'a');
  await there.publish(id, 'a', { query: { topicName: 'wanted' } });
  expect([idsIn(await answer), (await answer).headers['preference-applied']]).toEqual([[id], 'wait=50']);
});

test('more polls wait than there are connections, up to the limit of their partner, and a client that leaves frees its place', async () => {
  const [[here], [other], [first, second]] = [onBoth(), onBoth(), newIds(2)];
  await here.publish(first, 'a');
  const polls = Array.from({ length: 20 }, () => here.beginDownload(`${first}/next`, { headers: WAIT }));
  for (const { request } of polls) request.end();
  await waiting(20);
  expect(outcome(await here.next(first, { headers: WAIT }))).toBe('429 TOO_MANY_WAITING_POLLS');
  expect([
    (await here.poll({ headers: WAIT })).status,
    (await other.poll({ headers: { prefer: 'wait=1' } })).status,
  ]).toEqual([200, 200]);
  polls[0].request.destroy();
  await expect(polls.shift().answer).rejects.toThrow();
  await waiting(19);
  await here.publish(second, 'b');
  for (const { answer } of polls) expect((await answer).text).toBe('b');
});

test.each([
  ['hangs', () => (proxy.silent = true), () => (proxy.silent = false)],
  ['has crashed', () => postgres.crash(), () => postgres.start()],
])('while the database %s the answer is 503, and afterwards all is there', async (_, fail, mend) => {
  const [[here], [before, after]] = [onBoth(), newIds(2)];
  await here.publish(before, 'a');
  await fail();
  const answers = await Promise.all([
    here.poll(),
    here.publish(after, 'b'),
    here.upload(after, Buffer.alloc(100_000)),
    send(`${one.url}/health/ready`),
  ]);
  const live = await send(`${one.url}/health/live`);
  await mend();
  expect(answers.map((answer) => [outcome(answer), answer.headers['retry-after']])).toEqual(
    Array(4).fill(['503 DATABASE_UNAVAILABLE', '2']),
  );
  expect(live.status).toBe(200);
  await eventually('it has recovered', async () => (await here.publish(after, 'b')).status === 201);
  await eventually('it lists', async () => (await here.poll()).status === 200);
  expect(idsIn(await here.poll())).toEqual([before, after]);
});

test('SIGTERM answers waiting polls, lets an upload finish, and ends the process', async () => {
  const [[here, there], id] = [onBoth(), randomUUID()];
  const files = payloadFiles(two).length;
  const poll = there.poll({ headers: WAIT });
  const upload = there.beginUpload(id);
  upload.request.write(Buffer.alloc(100_000));
  await waiting(1, two);
  await eventually('the upload is under way', () => payloadFiles(two).length > files);
  two.program.signal('SIGTERM');
  expect(idsIn(await poll)).toEqual([]);
  upload.request.end('x');
  expect([(await upload.answer).status, await two.program.ended]).toEqual([201, 0]);
  expect((await here.collect(id)).bytes).toHaveLength(100_001);
});
