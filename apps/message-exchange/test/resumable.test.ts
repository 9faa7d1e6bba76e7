import { createHash, randomBytes, randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { eventually, has, sql, startS3 } from '@waypost/testing';
import { BINARY, idsIn, newIds, outcome, partnerOf, payloadFiles, sha256, startExchange } from './exchange.js';

const one = await startExchange({ '.sweep-interval': '1s', '.api.max-request-body-size-in-bytes': 50_000_000 });
const two = await startExchange({ ...one.shared, '.sweep-interval': '1s' });
const TUS = { 'tus-resumable': '1.0.0' };
const PIECE = { ...TUS, 'content-type': 'application/offset+octet-stream' };
const base64 = (text) => Buffer.from(text).toString('base64');

const create = (partner, size, headers = {}) =>
  partner.ask('POST', '/uploads', {
    headers: {
      ...TUS,
      'message-id': randomUUID(),
      'message-type': 'order',
      'upload-length': size,
      'upload-metadata': `filetype ${base64(BINARY)}`,
      ...headers,
    },
  });

/** An upload that was created on one replica, and goes on there or on another. */
async function started(payload, headers = {}, partner = partnerOf(one)) {
  const id = headers['message-id'] ?? randomUUID();
  const path = (await create(partner, payload.length, { ...headers, 'message-id': id })).headers.location.replace(
    '/api/partner/v4',
    '',
  );
  const head = (from = partner) => from.ask('HEAD', path, { headers: TUS });
  const patch = (start, end, from = partner) =>
    from.ask('PATCH', path, { headers: { ...PIECE, 'upload-offset': start }, body: payload.subarray(start, end) });
  const offset = async (from) => Number((await head(from)).headers['upload-offset']);
  return { partner, id, path, head, patch, offset, elsewhere: partnerOf(two, partner.bpId) };
}

/** A count would not do, since the sweep removes earlier tests' parts meanwhile. */
const filesBesides = (earlier) => payloadFiles(one).filter((file) => !earlier.includes(file));

const noPartIsLeft = ({ databaseUrl }, { path }) =>
  eventually(
    'its parts are removed',
    async () =>
      (
        await sql(
          databaseUrl,
          `SELECT key FROM upload_part WHERE upload_id = $1 UNION ALL SELECT key FROM loose_payload WHERE abandoned`,
          [path.slice(-36)],
        )
      ).length === 0,
  );

test('an upload in pieces on two replicas becomes a message only with its last byte, and leaves one file', async () => {
  const [payload, files] = [randomBytes(20_000_000), payloadFiles(one).length];
  const metadata = `filename ${base64('C:\\Ablage\\März.pdf')},own,filetype ${base64(BINARY)}`;
  const upload = await started(payload, {
    'upload-metadata': metadata,
    'partner-external-reference': 'r',
    'repr-digest': `sha-256=:${sha256(payload, 'base64')}:`,
  });
  const { partner, id, elsewhere } = upload;
  await upload.patch(0, 1000);
  await upload.patch(1000, payload.length - 1, elsewhere);
  expect([(await upload.head()).headers, idsIn(await partner.feed())]).toEqual([
    expect.objectContaining({
      'upload-offset': '19999999',
      'upload-length': '20000000',
      'upload-metadata': metadata,
      'upload-expires': expect.stringMatching(/GMT$/),
      'cache-control': 'no-store',
      ...TUS,
    }),
    [],
  ]);
  expect([(await upload.patch(payload.length - 1)).headers['upload-offset'], await upload.offset(elsewhere)]).toEqual([
    '20000000',
    20_000_000,
  ]);
  expect([idsIn(await partner.feed()), sha256((await partner.collect(id)).bytes)]).toEqual([[id], sha256(payload)]);
  expect((await partner.inboundStatus(id)).json).toMatchObject({
    fileName: 'März.pdf',
    partnerExternalReference: 'r',
    contentType: BINARY,
  });
  await noPartIsLeft(one, upload);
  expect(payloadFiles(one)).toHaveLength(files + 1);
});

test('what came before a broken connection is kept', async () => {
  const payload = randomBytes(1_000_000);
  const upload = await started(payload);
  const { request, answer } = upload.partner.beginAsking('PATCH', upload.path, {
    headers: { ...PIECE, 'upload-offset': 0, 'content-length': payload.length },
  });
  answer.catch(() => undefined);
  const files = payloadFiles(one);
  request.write(payload.subarray(0, 600_000));
  await eventually('a part is begun', () => filesBesides(files).length > 0);
  request.destroy();
  const offset = await eventually('it is kept', () => upload.offset(upload.elsewhere));
  await upload.patch(offset, undefined, upload.elsewhere);
  expect(sha256((await upload.partner.collect(upload.id)).bytes)).toBe(sha256(payload));
});

test('a silent request that ends after its client has resumed elsewhere changes no byte', async () => {
  const payload = randomBytes(900_000);
  const upload = await started(payload);
  const [silent, resumed] = [upload.partner, upload.elsewhere].map((on) =>
    on.beginAsking('PATCH', upload.path, { headers: { ...PIECE, 'upload-offset': 0 } }),
  );
  const files = payloadFiles(one);
  for (const { request } of [silent, resumed]) request.write(payload.subarray(0, 100_000));
  await eventually('both have begun', () => filesBesides(files).length >= 2);
  silent.request.end();
  await silent.answer;
  resumed.request.end(payload.subarray(100_000));
  expect((await resumed.answer).headers['upload-offset']).toBe('900000');
  expect(sha256((await upload.partner.collect(upload.id)).bytes)).toBe(sha256(payload));
});

test('the offset stays short of the length for as long as the message cannot be stored', async () => {
  const upload = await started(Buffer.from('abcdef'));
  await sql(one.databaseUrl, `ALTER TABLE inbound_message ADD CONSTRAINT broken CHECK (message_id <> '${upload.id}')`);
  expect([(await upload.patch(0)).status, await upload.offset()]).toEqual([500, 5]);
  await sql(one.databaseUrl, 'ALTER TABLE inbound_message DROP CONSTRAINT broken');
  expect([(await upload.patch(5)).headers['upload-offset'], (await upload.partner.collect(upload.id)).text]).toEqual([
    '6',
    'abcdef',
  ]);
});

test('an empty upload is a message at once', async () => {
  const { partner, id, offset } = await started(Buffer.alloc(0));
  expect([await offset(), idsIn(await partner.feed())]).toEqual([0, [id]]);
});

test.each(['sha-256', 'sha-512'])('a wrong %s ends the upload, and stores nothing', async (algorithm) => {
  const digest = createHash(algorithm).update('other').digest('base64');
  const upload = await started(randomBytes(100_000), { 'repr-digest': `${algorithm}=:${digest}:` });
  expect([outcome(await upload.patch(0)), (await upload.head()).status, idsIn(await upload.partner.feed())]).toEqual([
    '400 DIGEST_MISMATCH',
    404,
    [],
  ]);
  await noPartIsLeft(one, upload);
});

test('a damaged part ends the upload, and never becomes a message', async () => {
  const [upload, before] = [await started(randomBytes(2000)), payloadFiles(one)];
  await upload.patch(0, 1000);
  const part = payloadFiles(one).find((file) => !before.includes(file));
  writeFileSync(part, readFileSync(part).reverse());
  expect([outcome(await upload.patch(1000)), idsIn(await upload.partner.feed())]).toEqual(['404 UPLOAD_NOT_FOUND', []]);
});

test.each([
  [{ 'tus-resumable': '0.2.2' }, '412 TUS_VERSION_UNSUPPORTED'],
  [{ 'upload-length': undefined, 'upload-defer-length': 1 }, '400 INVALID_REQUEST'],
  [{ 'upload-length': 50_000_001 }, '413 BODY_TOO_LARGE'],
  [{ 'upload-metadata': `filename ${base64('a')}` }, '400 INVALID_REQUEST'],
  [{ 'upload-metadata': `filetype ${base64('image/png')}` }, '406 MEDIA_TYPE_NOT_ACCEPTED'],
  [{ 'message-id': 'a' }, '400 INVALID_REQUEST'],
  [{ 'bp-id': 'other' }, '403 FORBIDDEN'],
  [{ authorization: undefined }, '401 UNAUTHORIZED'],
])('creating one with %j is %s', async (headers, expected) => {
  const answer = await create(partnerOf(one), 10, headers);
  expect([outcome(answer), answer.headers['tus-resumable']]).toEqual([expected, '1.0.0']);
});

test('creating one is refused for a taken id, another type or a suspension', async () => {
  const [partner, id] = [partnerOf(one), randomUUID()];
  await partner.upload(id, 'abc');
  const answers = [
    await create(partner, 3, { 'message-id': id }),
    await create(partner, 4, { 'message-id': id }),
    await create(partnerOf(one), 3, { 'message-id': id }),
  ];
  for (const rule of [{ messageTypes: [] }, { suspended: true }])
    answers.push(await partner.configure(rule).then(() => create(partner, 3)));
  expect(answers.map(outcome)).toEqual([
    '201',
    '409 MESSAGE_CONFLICT',
    '409 MESSAGE_CONFLICT',
    '422 TYPE_NOT_ALLOWED',
    '403 PARTNER_SUSPENDED',
  ]);
});

test('a piece at another offset, of another type, beyond the length or from another partner changes nothing', async () => {
  const upload = await started(Buffer.from('abcdef'));
  const send = (headers, body, from = upload.partner) =>
    from.ask('PATCH', upload.path, { headers: { ...PIECE, 'upload-offset': 0, ...headers }, body });
  const answers = [
    await send({ 'upload-offset': 2 }, 'cd'),
    await send({ 'content-type': BINARY }, 'ab'),
    await send({}, 'abcdefg'),
    await send({ 'transfer-encoding': 'chunked' }, 'abcdefg'),
    await send({}, 'ab', partnerOf(one)),
  ];
  expect([answers.map(outcome), await upload.offset()]).toEqual([
    [
      '409 OFFSET_CONFLICT',
      '415 UNSUPPORTED_MEDIA_TYPE',
      '413 BODY_TOO_LARGE',
      '413 BODY_TOO_LARGE',
      '404 UPLOAD_NOT_FOUND',
    ],
    0,
  ]);
});

test('a client that cannot send PATCH names it in a header', async () => {
  const { partner, path, id } = await started(Buffer.from('abc'));
  await partner.ask('POST', path, {
    headers: { ...PIECE, 'upload-offset': 0, 'x-http-method-override': 'PATCH' },
    body: 'abc',
  });
  expect((await partner.collect(id)).text).toBe('abc');
});

test('OPTIONS tells what is offered', async () => {
  expect((await partnerOf(one).ask('OPTIONS', '/uploads')).headers).toMatchObject({
    'tus-version': '1.0.0',
    'tus-extension': 'creation,expiration,termination',
    'tus-max-size': '50000000',
  });
});

test('an unfinished upload counts towards the quota, and not against itself', async () => {
  const partner = partnerOf(one);
  await partner.configure({ maxInboundBytes: 10 });
  const upload = await started(Buffer.alloc(8), {}, partner);
  const answers = [
    await create(partner, 3),
    await partner.upload(randomUUID(), 'abc'),
    await upload.patch(0),
    await partner.upload(randomUUID(), 'ab'),
  ];
  expect(answers.map(outcome)).toEqual(['429 QUOTA_EXCEEDED', '429 QUOTA_EXCEEDED', '204', '201']);
});

test('unfinished uploads that are over a later quota together do not block each other', async () => {
  const partner = partnerOf(one);
  const uploads = [await started(Buffer.alloc(6), {}, partner), await started(Buffer.alloc(6), {}, partner)];
  await partner.configure({ maxInboundBytes: 10 });
  expect([outcome(await uploads[0].patch(0)), outcome(await uploads[1].patch(0))]).toEqual([
    '204',
    '429 QUOTA_EXCEEDED',
  ]);
});

test('a partner has at most 100 unfinished ones, on all replicas together', async () => {
  const bpId = randomUUID();
  const replicas = [partnerOf(one, bpId), partnerOf(two, bpId)];
  const outcomes = (await Promise.all(newIds(104).map((_, n) => create(replicas[n % 2], 5)))).map(outcome);
  expect(outcomes.filter((answer) => answer !== '201')).toEqual(Array(4).fill('429 TOO_MANY_UPLOADS'));
});

test.each([
  ['is deleted', ({ partner, path }) => partner.ask('DELETE', path, { headers: TUS })],
  ['is replaced', ({ partner, id }) => create(partner, 6, { 'message-id': id })],
  [
    'has expired',
    ({ id }) => sql(one.databaseUrl, 'UPDATE resumable_upload SET expires_at = now() WHERE message_id = $1', [id]),
  ],
  [
    'belongs to an erased message',
    ({ partner, id }) => partner.upload(id, 'abcdef').then(() => partner.erase('inbound', id)),
  ],
])('an upload that %s is gone with its parts', async (_, end) => {
  const [upload, before] = [await started(Buffer.from('abcdef')), payloadFiles(one)];
  await upload.patch(0, 3);
  const part = payloadFiles(one).find((file) => !before.includes(file));
  await end(upload);
  await eventually('the part is removed', () => !payloadFiles(one).includes(part));
  expect([part === undefined, (await upload.head()).status]).toEqual([false, 404]);
});

(has('resumable uploads to S3', 'minio') ? test : test.skip)('on S3, the parts become one object', async () => {
  const [s3, payload] = [await startS3(), randomBytes(12_000_000)];
  const exchange = await startExchange({ '.storage.s3': s3.settings, '.sweep-interval': '1s' });
  const upload = await started(payload, {}, partnerOf(exchange));
  await upload.patch(0, 7_000_000).then(() => upload.patch(7_000_000));
  expect(sha256((await upload.partner.collect(upload.id)).bytes)).toBe(sha256(payload));
  await noPartIsLeft(exchange, upload);
  expect([(await s3.keys()).length, payloadFiles(exchange)]).toEqual([1, []]);
});
