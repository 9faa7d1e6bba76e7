import { randomUUID } from 'node:crypto';
import {
  eventually,
  has,
  PostgresPair,
  sql,
  startCopyOf,
  startKafka,
  startOwnPostgres,
  startProxy,
} from '@waypost/testing';
import { idsIn, metric, newIds, outcome, partnerOf, startExchange } from './exchange.js';

/** Repeats each message until it is acknowledged, as a client does while the database changes. */
async function sendAll(put, count) {
  const ids = newIds(count);
  for (const id of ids) await eventually('it is stored', async () => (await put(id, 'a')).status === 201);
  return ids;
}
const lastPosition = async (partner) => (await partner.feed()).json.messages.at(-1).position;
const feedAfter = (partner, after) =>
  eventually('the feed answers', () =>
    partner.feed({ query: { after } }).then((answer) => answer.status !== 503 && answer),
  );

describe('after a failover to a standby that lacks the last commits', () => {
  let partner, kept, lost, lostId, refusalBeforeWrites, uploaded, published, waitingRead;
  beforeAll(async () => {
    const pair = await PostgresPair.start();
    const exchange = await startExchange({ 'datasource.url': pair.url });
    partner = partnerOf(exchange);
    await sendAll(partner.upload, 2);
    kept = await lastPosition(partner);
    await pair.cutOffStandby();
    await sendAll(partner.upload, 3);
    [lost, lostId] = [await lastPosition(partner), (await sendAll(partner.publish, 2)).at(-1)];
    waitingRead = partner.feed({ query: { after: lost }, headers: { prefer: 'wait=60' } });
    await eventually('it waits', async () => (await metric(exchange, 'exchange_waiting_polls')) === 1);
    await pair.failOver();
    refusalBeforeWrites = outcome(await feedAfter(partner, lost));
    [uploaded, published] = [await sendAll(partner.upload, 5), await sendAll(partner.publish, 4)];
  });

  test('a position from the lost commits is refused, also once the feed has grown past it', async () => {
    expect([refusalBeforeWrites, outcome(await feedAfter(partner, lost))]).toEqual(
      Array(2).fill('400 UNKNOWN_POSITION'),
    );
  });

  test('a position that the standby had lists every upload since, and a new one goes on from there', async () => {
    const { messages } = (await feedAfter(partner, kept)).json;
    expect(messages.map(({ messageId }) => messageId)).toEqual(uploaded);
    expect(idsIn(await feedAfter(partner, messages[0].position))).toEqual(uploaded.slice(1));
  });

  test('a read that waits on a lost position is refused too', async () => {
    expect(outcome(await waitingRead)).toMatch(/^(400 UNKNOWN_POSITION|503 DATABASE_UNAVAILABLE)$/);
  });

  test("a partner's cursor on a lost message lists every publish since, until that id is published again", async () => {
    const listed = async () => idsIn(await partner.poll({ query: { lastMessageId: lostId } }));
    expect(await listed()).toEqual(published);
    await partner.publish(lostId, 'a');
    expect(await listed()).toEqual([]);
  });
});

test('after a failover to a synchronous standby, every message and every position is still there', async () => {
  const pair = await PostgresPair.start({ synchronous: true });
  const partner = partnerOf(await startExchange({ 'datasource.url': pair.url }));
  const [before, position] = [await sendAll(partner.upload, 3), await lastPosition(partner)];
  await pair.failOver();
  const since = await sendAll(partner.upload, 2);
  expect([idsIn(await feedAfter(partner)), idsIn(await feedAfter(partner, position))]).toEqual([
    [...before, ...since],
    since,
  ]);
});

test('a position of the status changes that a failover has lost is refused', async () => {
  const pair = await PostgresPair.start();
  const partner = partnerOf(await startExchange({ 'datasource.url': pair.url }));
  const ids = await sendAll(partner.publish, 3);
  await pair.cutOffStandby();
  await partner.withdraw(ids[0]);
  const [{ position }] = (await partner.changes('outbound')).json.changes;
  await pair.failOver();
  for (const id of ids) await eventually('it is withdrawn', async () => (await partner.withdraw(id)).status === 200);
  expect(outcome(await partner.changes('outbound', { after: position }))).toBe('400 UNKNOWN_POSITION');
});

(has('events through a failover', 'kcat') ? test : test.skip)(
  'a batch of events that is in flight during a failover hides none that come after it',
  async () => {
    const [pair, kafka] = [await PostgresPair.start(), await startKafka({ stallable: true })];
    const exchange = await startExchange({
      'datasource.url': pair.url,
      'kafka.bootstrap-servers': [kafka.address],
      'kafka.timeout': '100s',
      '.kafka.topic': { messageReceived: 'received', messageSent: 'sent' },
    });
    const partner = partnerOf(exchange);
    const relayed = () =>
      eventually('no event waits', async () => {
        const backlogs = ['received', 'sent'].map((kind) => metric(exchange, `exchange_${kind}_event_backlog`));
        return (await Promise.all(backlogs)).every((size) => size === 0);
      });
    await Promise.all([sendAll(partner.upload, 1), sendAll(partner.publish, 1)]);
    await relayed();
    // A sequence logs ahead of its use. This makes the standby go on from the very next number.
    await sql(pair.url, `SELECT setval('outbound_event_order', 100)`);
    await sql(pair.url, 'CHECKPOINT');
    await pair.cutOffStandby();
    kafka.mock.signal('SIGSTOP');
    await Promise.all([sendAll(partner.upload, 5), sendAll(partner.publish, 5)]);
    await eventually(
      'the relay has had time to take a batch',
      async () => (await metric(exchange, 'exchange_sent_event_backlog_age_seconds')) > 2,
    );
    await pair.failOver();
    const [received, sent] = await Promise.all([sendAll(partner.upload, 8), sendAll(partner.publish, 8)]);
    kafka.mock.signal('SIGCONT');
    await relayed();
    for (const [topic, ids] of Object.entries({ received, sent })) {
      expect((await kafka.events(topic)).map(({ body }) => body.messageId)).toEqual(expect.arrayContaining(ids));
    }
  },
);

test('after the documented restore, no cursor passes a message', async () => {
  const original = await startOwnPostgres();
  const address = await startProxy(original.url);
  const exchange = await startExchange({ 'datasource.url': address.url });
  const partner = partnerOf(exchange);
  const [inBackup] = await sendAll(partner.publish, 1);
  const backup = await startCopyOf(original);
  const [lostUploads, [lostPublish]] = [await sendAll(partner.upload, 2), await sendAll(partner.publish, 1)];
  const lostPosition = await lastPosition(partner);
  await exchange.program.stop();
  address.redirect(backup.url);
  await exchange.start();

  const [uploaded, published] = [await sendAll(partner.upload, 4), await sendAll(partner.publish, 4)];
  const repetition = randomUUID();
  for (const id of lostUploads) await partner.upload(id, 'a');
  await partner.publish(repetition, 'a');
  expect(outcome(await partner.feed({ query: { after: lostPosition } }))).toBe('400 UNKNOWN_POSITION');
  expect(idsIn(await partner.feed())).toEqual([...uploaded, ...lostUploads]);
  expect(idsIn(await partner.poll({ query: { lastMessageId: lostPublish } }))).toEqual([
    inBackup,
    ...published,
    repetition,
  ]);
});

test('a dump that is restored into the running server does not give its positions out again', async () => {
  const exchange = await startExchange();
  const partner = partnerOf(exchange);
  await sendAll(partner.upload, 1);
  await sql(exchange.databaseUrl, 'CREATE TABLE dump AS TABLE feed');
  await sendAll(partner.upload, 2);
  const lost = await lastPosition(partner);
  await sql(
    exchange.databaseUrl,
    'TRUNCATE feed; INSERT INTO feed TABLE dump; DELETE FROM feed_entry WHERE position > 1',
  );
  await sendAll(partner.upload, 3);
  expect(outcome(await partner.feed({ query: { after: lost } }))).toBe('400 UNKNOWN_POSITION');
});
