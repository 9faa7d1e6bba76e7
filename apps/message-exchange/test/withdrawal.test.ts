import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { eventually, has, sql, startS3 } from '@waypost/testing';
import pg from 'pg';
import { idsIn, newIds, outcome, partnerOf, payloadFiles, startExchange } from './exchange.js';

const one = await startExchange();
const two = await startExchange(one.shared);
const onBoth = (bpId = randomUUID()) => [partnerOf(one, bpId), partnerOf(two, bpId)];
const audited = async (partner) =>
  (await partner.operate('GET', '/audit')).json.entries.filter(({ bpId }) => bpId === partner.bpId);

test('a withdrawn message is gone with its file, its id stays a cursor, and the withdrawal can be repeated', async () => {
  const [[here, there], [first, second, third], files] = [onBoth(), newIds(3), payloadFiles(one).length];
  for (const id of [first, second, third]) await here.publish(id, id === second ? Buffer.alloc(100_000) : 'a');
  expect([(await here.withdraw(second)).json.status, (await there.withdraw(second)).json.status]).toEqual([
    'WITHDRAWN',
    'WITHDRAWN',
  ]);
  expect([idsIn(await there.poll()), idsIn(await there.poll({ query: { lastMessageId: second } }))]).toEqual([
    [first, third],
    [third],
  ]);
  expect(
    [
      await there.download(second),
      await there.answer(second, { outcome: 'ACKNOWLEDGED' }),
      await there.publish(second, 'a'),
    ].map(outcome),
  ).toEqual(['404 MESSAGE_NOT_FOUND', '404 MESSAGE_NOT_FOUND', '409 MESSAGE_WITHDRAWN']);
  expect([payloadFiles(one).length, await audited(here)]).toEqual([
    files,
    [
      {
        at: expect.any(String),
        action: 'WITHDRAWN',
        subject: 'operator',
        name: 'Support desk',
        direction: 'outbound',
        bpId: here.bpId,
        messageId: second,
      },
    ],
  ]);
});

test('a receipt without a download prevents it, and so does expiry', async () => {
  const [[here], [answered, expired]] = [onBoth(), newIds(2)];
  for (const id of [answered, expired]) await here.publish(id, 'a');
  await here.answer(answered, { outcome: 'REJECTED' });
  await sql(
    one.databaseUrl,
    `UPDATE outbound_message SET expires_at = now() - interval '1 second' WHERE message_id = $1`,
    [expired],
  );
  expect([outcome(await here.withdraw(answered)), outcome(await here.withdraw(expired))]).toEqual([
    '409 ALREADY_DELIVERED',
    '409 MESSAGE_EXPIRED',
  ]);
});

/** Lets the calls reach the message's row in this order. */
async function race(id, ...calls) {
  const gate = new pg.Client(one.databaseUrl);
  await gate.connect();
  await gate.query(`BEGIN; SELECT FROM outbound_message WHERE message_id = '${id}' FOR UPDATE`);
  const waiting = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`;
  const answers = [];
  for (const call of calls) {
    answers.push(call());
    await eventually('it waits', async () => (await sql(one.databaseUrl, waiting)).length === answers.length);
  }
  await gate.end();
  return Promise.all(answers);
}

describe('when both have read the message, and wait for its row on two replicas,', () => {
  test('the download that is first prevents the withdrawal', async () => {
    const [[here, there], id] = [onBoth(), randomUUID()];
    await here.publish(id, randomBytes(100_000));
    expect(
      (
        await race(
          id,
          () => here.download(id),
          () => there.withdraw(id),
        )
      ).map(outcome),
    ).toEqual(['200', '409 ALREADY_DELIVERED']);
  });

  test('the withdrawal that is first prevents the download, and next goes on to the following message', async () => {
    const [[here, there], [cursor, id, following]] = [onBoth(), newIds(3)];
    for (const each of [cursor, id, following]) await here.publish(each, each);
    const answers = await race(
      id,
      () => there.withdraw(id),
      () => here.download(id),
      () => there.next(cursor),
    );
    expect([answers.map(outcome), answers[2].text]).toEqual([['200', '404 MESSAGE_NOT_FOUND', '200'], following]);
  });
});

describe.each([
  ['outbound', 'publish', 'download', 'poll'],
  ['inbound', 'upload', 'collect', 'feed'],
])('erasing an %s message', (direction, put, get, list) => {
  test.each([
    ['in the database', 100, false, 'WITHDRAWN'],
    ['in a file', 100_000, false, 'WITHDRAWN'],
    ['that was downloaded', 100_000, true, 'DOWNLOADED'],
  ])('%s leaves its status, and no payload or metadata', async (_, size, downloaded, status) => {
    const [[here, there], id, files] = [onBoth(), randomUUID(), payloadFiles(one).length];
    await here[put](id, randomBytes(size), { headers: { 'mes-metadata': btoa('{"name":"secret"}') } });
    if (downloaded) await here[get](id);
    await eventually(
      'it is recorded',
      async () => (await here.changes(direction)).json.changes.length === Number(downloaded),
    );
    const [erased, again] = [await there.erase(direction, id), await here.erase(direction, id)];
    expect([erased.json, again.json]).toEqual([
      expect.objectContaining({ status, erasedAt: expect.any(String) }),
      erased.json,
    ]);
    const [row] = await sql(one.databaseUrl, `SELECT * FROM ${direction}_message WHERE message_id = $1`, [id]);
    expect([row.payload, row.metadata ?? null, payloadFiles(one).length]).toEqual([null, null, files]);
    expect([idsIn(await here[list]()), (await here[get](id)).status, outcome(await here[put](id, 'a'))]).toEqual([
      [],
      404,
      '409 MESSAGE_WITHDRAWN',
    ]);
    expect((await audited(here)).map(({ action }) => action)).toEqual(['ERASED']);
  });
});

test('an erased message of which some bytes were sent is never called WITHDRAWN', async () => {
  const [[here], id] = [onBoth(), randomUUID()];
  await here.publish(id, 'abc');
  await here.download(id, { headers: { range: 'bytes=0-1' } });
  expect((await here.erase('outbound', id)).json.status).toBe('EXPIRED');
});

test("an erasure also removes the receipt's reason, which may quote the document", async () => {
  const [[here], id] = [onBoth(), randomUUID()];
  await here.upload(id, 'a');
  await here.answerUpload(id, { outcome: 'REJECTED', reason: 'secret' });
  const texts = [(await here.erase('inbound', id)).text, (await here.changes('inbound')).text];
  expect(texts.map((text) => [text.includes('REJECTED'), text.includes('secret')])).toEqual(
    Array(2).fill([true, false]),
  );
});

(has('erasure in S3', 'minio') ? test : test.skip)(
  'an erasure succeeds only once S3 has removed the payload',
  async () => {
    const s3 = await startS3();
    const [partner, id] = [
      partnerOf(await startExchange({ '.storage.s3': { ...s3.settings, timeout: '1s' } })),
      randomUUID(),
    ];
    await partner.publish(id, randomBytes(100_000));
    s3.program.signal('SIGSTOP');
    const stalled = await partner.erase('outbound', id);
    s3.program.signal('SIGCONT');
    expect([outcome(stalled), (await partner.download(id)).status]).toEqual(['503 STORAGE_UNAVAILABLE', 404]);
    expect([outcome(await partner.erase('outbound', id)), await s3.keys()]).toEqual(['200', []]);
  },
);

test('an erasure that waits for a receipt takes its reason out of the feed too', async () => {
  const [[here, there], id] = [onBoth(), randomUUID()];
  await here.publish(id, 'a');
  await race(
    id,
    () => here.answer(id, { outcome: 'REJECTED', reason: 'secret' }),
    () => there.erase('outbound', id),
  );
  expect((await here.changes('outbound')).json.changes).toEqual([expect.not.objectContaining({ reason: 'secret' })]);
});

test("an erasure leaves the reason of another partner's message with the same id", async () => {
  const [[here], [other], id] = [onBoth(), onBoth(), randomUUID()];
  for (const partner of [here, other]) {
    await partner.publish(id, 'a');
    await partner.answer(id, { outcome: 'REJECTED', reason: 'why' });
  }
  await here.erase('outbound', id);
  expect((await other.changes('outbound')).json.changes).toMatchObject([{ reason: 'why' }]);
});

test('an erasure breaks off a download that is under way on another replica', async () => {
  const [[here, there], id] = [onBoth(), randomUUID()];
  await here.publish(id, Buffer.alloc(40_000_000));
  const { request, answer } = here.beginDownload(id);
  const ended = answer.then(outcome, ({ code }) => code);
  const [response] = await once(request.end(), 'response');
  response.pause();
  await there.erase('outbound', id);
  await eventually('it is given up', () => one.program.output.includes(`${id}","status":499`), 5);
  response.resume();
  expect([await ended, await here.statusOf(id)]).toEqual(['ECONNRESET', 'EXPIRED']);
});
