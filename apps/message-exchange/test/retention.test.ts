import { randomBytes, randomUUID } from 'node:crypto';
import { eventually, sql } from '@waypost/testing';
import { idsIn, newIds, outcome, partnerOf, payloadFiles, startExchange } from './exchange.js';

const expire = (exchange, ago = '1 second') =>
  Promise.all(
    ['inbound_message', 'outbound_message'].map((table) =>
      sql(exchange.databaseUrl, `UPDATE ${table} SET expires_at = now() - $1::interval`, [ago]),
    ),
  );
const count = async (exchange, from) => (await sql(exchange.databaseUrl, `SELECT FROM ${from}`)).length;

test.each([
  ['before', '1d'],
  ['after', '1s'],
])('%s the sweep, an expired message is gone, yet its id is taken and works as a cursor', async (when, interval) => {
  const exchange = await startExchange({ '.sweep-interval': interval });
  const [partner, [older, old, fresh], payload] = [partnerOf(exchange), newIds(3), randomBytes(100_000)];
  for (const put of [partner.publish, partner.upload]) for (const id of [older, old]) await put(id, payload);
  const { position } = (await partner.feed()).json.messages[0];
  await expire(exchange);
  if (when === 'after') await eventually('the files are gone', () => payloadFiles(exchange).length === 0);
  for (const put of [partner.publish, partner.upload]) await put(fresh, 'new');

  expect([
    (await partner.download(old)).status,
    (await partner.collect(old)).status,
    (await partner.rescan(old)).status,
  ]).toEqual([404, 404, 404]);
  expect([
    idsIn(await partner.poll()),
    idsIn(await partner.feed()),
    idsIn(await partner.feed({ query: { after: position } })),
  ]).toEqual([[fresh], [fresh], [fresh]]);
  expect((await partner.next(older)).headers['message-id']).toBe(fresh);
  for (const put of [partner.publish, partner.upload])
    expect(outcome(await put(old, payload))).toBe('409 MESSAGE_EXPIRED');
  expect(outcome(await partnerOf(exchange).upload(old, payload))).toBe('409 MESSAGE_CONFLICT');
  expect(payloadFiles(exchange)).toHaveLength(when === 'after' ? 0 : 4);
});

test('the expiry time is that of the replica that took the message', async () => {
  const brief = await startExchange({ '.retention': '1s', '.sweep-interval': '1s' });
  const lasting = await startExchange(brief.shared);
  const [bpId, [kept, lost]] = [randomUUID(), newIds(2)];
  await partnerOf(lasting, bpId).publish(kept, 'a');
  await partnerOf(brief, bpId).publish(lost, 'b');
  await eventually(
    'the brief one is swept',
    async () => (await count(brief, 'outbound_message WHERE swept AND payload IS NULL')) === 1,
  );
  expect(idsIn(await partnerOf(brief, bpId).poll())).toEqual([kept]);
});

test('the sweep gets through many batches, and forgets ids after 400 days', async () => {
  const exchange = await startExchange({ '.sweep-interval': '1s' });
  const partner = partnerOf(exchange);
  for (let round = 0; round < 6; round++)
    await Promise.all(newIds(100).flatMap((id) => [partner.publish(id, 'a'), partner.upload(id, 'a')]));
  await expire(exchange, '399 days');
  await eventually(
    'all are swept',
    async () =>
      (await count(exchange, 'feed_entry')) + (await count(exchange, 'outbound_message WHERE NOT swept')) === 0,
  );
  expect([await count(exchange, 'inbound_message'), await count(exchange, 'outbound_message')]).toEqual([600, 600]);
  await expire(exchange, '401 days');
  await eventually(
    'all are forgotten',
    async () => (await count(exchange, 'inbound_message')) + (await count(exchange, 'outbound_message')) === 0,
  );
});

test("the sweep removes what a killed replica left, but not another replica's running upload", async () => {
  const sweeping = await startExchange({ '.sweep-interval': '1s' });
  const doomed = await startExchange({ ...sweeping.shared, '.sweep-interval': '1s' });
  const [broken, running] = [
    partnerOf(doomed).beginUpload(randomUUID()),
    partnerOf(sweeping).beginUpload(randomUUID()),
  ];
  broken.answer.catch(() => undefined);
  broken.request.write(Buffer.alloc(100_000));
  await eventually('the first has a file', () => payloadFiles(doomed).length === 1);
  const [orphan] = payloadFiles(doomed);
  const [{ key, hours }] = await sql(
    doomed.databaseUrl,
    `SELECT key, extract(epoch FROM sweep_after - now())::float8 / 3600 AS hours FROM loose_payload`,
  );
  expect(hours).toBeGreaterThan(1.5);
  running.request.write(Buffer.alloc(100_000));
  await eventually('both have a file', () => payloadFiles(doomed).length === 2);
  await doomed.program.stop('SIGKILL');

  await sql(doomed.databaseUrl, 'UPDATE loose_payload SET sweep_after = now() WHERE key = $1', [key]);
  await eventually('the orphan is gone', () => !payloadFiles(doomed).includes(orphan));
  running.request.end();
  expect([(await running.answer).status, payloadFiles(doomed).length]).toEqual([201, 1]);
});

test('an upload that the sweep has given up is not acknowledged', async () => {
  const exchange = await startExchange({ '.sweep-interval': '1d' });
  const [partner, id] = [partnerOf(exchange), randomUUID()];
  const { request, answer } = partner.beginUpload(id);
  request.write(Buffer.alloc(100_000));
  await eventually('it has a file', () => payloadFiles(exchange).length === 1);
  await sql(exchange.databaseUrl, 'UPDATE loose_payload SET abandoned = true');
  request.end();
  expect([outcome(await answer), (await partner.collect(id)).status, payloadFiles(exchange)]).toEqual([
    '503 UPLOAD_OVERTAKEN',
    404,
    [],
  ]);
});
