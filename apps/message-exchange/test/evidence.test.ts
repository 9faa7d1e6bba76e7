import { randomBytes, randomUUID } from 'node:crypto';
import { createDatabase } from '@waypost/local-stack';
import { eventually, send, sql } from '@waypost/testing';
import { createLocalJWKSet, jwtVerify } from 'jose';
import { keyFile, logLines, newIds, outcome, partnerOf, refusal, sha256, startExchange, V3 } from './exchange.js';

const firstKey = keyFile();
const exchange = await startExchange({ '.evidence.key-file': firstKey });
const [ACK, TIME] = [{ outcome: 'ACKNOWLEDGED' }, expect.stringMatching(/^\d{4}-.*Z$/)];
const INSIDE = { sub: 'billing-app', name: 'Billing' };
const keysOf = async ({ url }) => (await send(`${url}/api/partner/v4/keys`)).json;

async function verified(answering, on = exchange) {
  const { text, headers } = await answering;
  expect(headers['content-type']).toBe('application/jose');
  return (await jwtVerify(text, createLocalJWKSet(await keysOf(on)), { algorithms: ['ES256'] })).payload;
}

describe.each([
  ['outbound', 'publish', 'download', 'answer', 'status', 'messages', [INSIDE.sub, 'test', 'test']],
  ['inbound', 'upload', 'collect', 'answerUpload', 'inboundStatus', 'sent', ['test', INSIDE.sub, INSIDE.sub]],
])('an %s message', (direction, put, get, answer, status, ownPath, subjects) => {
  async function downloaded() {
    const [partner, id] = [partnerOf(exchange, randomUUID(), INSIDE), randomUUID()];
    await partner[put](id, 'abc', { headers: { 'content-disposition': 'attachment; filename=a.xml' } });
    await partner[get](id);
    return { partner, id, path: direction === 'inbound' ? `/inbound/${id}` : `/outbound/${partner.bpId}/${id}` };
  }

  test('has a signed statement of its status, with who did what', async () => {
    const { partner, id, path } = await downloaded();
    await partner[answer](id, { ...ACK, sha256: sha256('abc').toUpperCase() });
    const statement = await verified(partner.operate('GET', `${path}/evidence`));
    expect(statement).toEqual({ ...(await partner[status](id)).json, iat: expect.any(Number) });
    const events = ['STORED', 'DOWNLOADED', 'ACKNOWLEDGED'].map((action, n) => ({
      action,
      at: TIME,
      subject: subjects[n],
      ...(subjects[n] === INSIDE.sub && { name: INSIDE.name }),
    }));
    expect([statement.sha256, statement.digestConfirmed, statement.fileName, statement.events]).toEqual([
      sha256('abc'),
      true,
      'a.xml',
      events,
    ]);
  });

  test('shows its partner no name from inside, and another partner nothing', async () => {
    const { partner, id } = await downloaded();
    await partner[answer](id, ACK).then(() => partner.erase(direction, id));
    const statement = await verified(partner.ask('GET', `/${ownPath}/${id}/evidence`));
    expect(statement.events.map(({ subject }) => subject)).toEqual([
      ...subjects.map((one) => (one === 'test' ? one : undefined)),
      undefined,
    ]);
    expect(JSON.stringify(statement)).not.toMatch(/billing|operator|Support|scanStatus/i);
    expect(outcome(await partnerOf(exchange).ask('GET', `/${ownPath}/${id}/evidence`))).toBe('404 MESSAGE_NOT_FOUND');
  });

  test('takes no receipt for other bytes, even beside a right one', async () => {
    const { partner, id } = await downloaded();
    const [wrong, right] = ['abd', 'abc'].map((text) => ({ ...ACK, sha256: sha256(text) }));
    expect([outcome(await partner[answer](id, wrong)), (await partner[status](id)).json.status]).toEqual([
      '409 DIGEST_CONFLICT',
      'DOWNLOADED',
    ]);
    const answers = await Promise.all([wrong, right, wrong, right].map((receipt) => partner[answer](id, receipt)));
    expect(answers.map(outcome)).toEqual(['409 DIGEST_CONFLICT', '204', '409 DIGEST_CONFLICT', '204']);
  });

  test('has its digest confirmed by a repeated receipt', async () => {
    const { partner, id } = await downloaded();
    const confirmed = async (receipt) =>
      (await partner[answer](id, receipt).then(() => partner[status](id))).json.digestConfirmed;
    expect([await confirmed(ACK), await confirmed({ ...ACK, sha256: sha256('abc') })]).toEqual([undefined, true]);
  });
});

test('a withdrawal and an erasure name their operator', async () => {
  const [partner, id] = [partnerOf(exchange), randomUUID()];
  await partner.publish(id, 'a').then(() => partner.withdraw(id));
  const by = { at: TIME, subject: 'operator', name: 'Support desk' };
  expect((await partner.erase('outbound', id)).json.events.slice(1)).toEqual([
    { action: 'WITHDRAWN', ...by },
    { action: 'ERASED', ...by },
  ]);
});

test('a name that PostgreSQL could not hold is stored all the same', async () => {
  const [partner, id] = [
    partnerOf(exchange, randomUUID(), { preferred_username: 'a\0b\ud800', name: 'unused' }),
    randomUUID(),
  ];
  await partner.publish(id, 'a');
  expect((await partner.status(id)).json.events[0].name).toBe('a\ufffdb\ufffd');
});

test('every download is logged with its message and its subject', async () => {
  const [partner, [first, second]] = [partnerOf(exchange, randomUUID(), INSIDE), newIds(2)];
  for (const id of [first, second]) await Promise.all([partner.publish(id, '<a/>'), partner.upload(id, '<a/>')]);
  await partner.download(first);
  await partner.download(first, { base: V3, headers: { range: 'bytes=0-0' } });
  await partner.next(first);
  await partner.collect(second);
  const downloads = () => logLines(exchange).filter(({ method, bpId }) => method === 'GET' && bpId === partner.bpId);
  await eventually('all are logged', () => downloads().length === 4);
  expect(downloads().map(({ messageId, subject }) => [messageId, subject])).toEqual([
    [first, 'test'],
    [first, 'test'],
    [second, 'test'],
    [second, INSIDE.sub],
  ]);
});

test('a statement stays verifiable after its key is retired', async () => {
  const [partner, id] = [partnerOf(exchange), randomUUID()];
  await partner.upload(id, 'a');
  const rotated = await startExchange({
    ...exchange.shared,
    '.evidence': { 'key-file': keyFile(), 'retired-key-files': [firstKey] },
  });
  for (const on of [exchange, rotated])
    expect((await verified(partnerOf(on).operate('GET', `/inbound/${id}/evidence`), rotated)).messageId).toBe(id);
  expect((await keysOf(rotated)).keys.map(({ d }) => d)).toEqual([undefined, undefined]);
});

test('a key on another curve stops the start', async () => {
  expect(await refusal({ ...exchange.shared, '.evidence.key-file': keyFile('ec', { namedCurve: 'P-384' }) })).toContain(
    'evidence.key-file must hold a key on the curve P-256',
  );
});

test('the audit list is filtered by partner, message, subject and time', async () => {
  const [partner, ids] = [partnerOf(exchange, randomUUID(), { sub: randomUUID() }), newIds(2)];
  for (const id of ids) await partner.publish(id, 'a');
  await partner.withdraw(ids[0], { headers: partner.application });
  await partner.erase('outbound', ids[1]);
  await partner.configure({ suspended: true });
  const list = async (query) =>
    (await partner.operate('GET', '/audit', { query: { bpId: partner.bpId, ...query } })).json.entries;
  const [, erased, withdrawn] = await list();
  const actions = async (query) => (await list(query)).map(({ action }) => action);
  expect([
    await actions({ messageId: ids[1] }),
    await actions({ subject: withdrawn.subject }),
    await actions({ from: erased.at }),
    await actions({ to: erased.at }),
  ]).toEqual([['ERASED'], ['WITHDRAWN'], ['SUSPENDED', 'ERASED'], ['WITHDRAWN']]);
});

test('an entry that is put back replaces no eraser, and an extension that comes too late is named', async () => {
  const [partner, [erased, expired]] = [partnerOf(exchange), newIds(2)];
  for (const id of [erased, expired]) await partner.publish(id, 'a');
  const { events } = (await partner.erase('outbound', erased)).json;
  await sql(exchange.databaseUrl, `UPDATE outbound_message SET expires_at = now() WHERE message_id = $1`, [expired]);
  const entry = {
    at: new Date(new Date(events[0].at).getTime() + 1),
    subject: 'other',
    bpId: partner.bpId,
    direction: 'outbound',
  };
  const restore = async (more) =>
    (await partner.operate('POST', '/audit/restoration', { body: { ...entry, ...more } })).json.outcome;
  await restore({ action: 'ERASED', messageId: erased });
  expect([
    (await partner.status(erased)).json.events,
    await restore({ action: 'EXTENDED', messageId: expired, until: '2099-01-01T00:00:00Z' }),
  ]).toEqual([events, 'TOO_LATE']);
});

describe('after a restore, the entries from the log', () => {
  const [bpId, [erased, withdrawn, sent, extended, repeated]] = [randomUUID(), newIds(5)];
  const until = '2099-01-01T00:00:00.000Z';
  let partner, entries;
  const replay = async (some) => {
    const outcomes = [];
    for (const body of some)
      outcomes.push((await partner.operate('POST', '/audit/restoration', { body })).json.outcome);
    return outcomes;
  };
  const audit = async () => (await partner.operate('GET', '/audit', { query: { bpId } })).json.entries;

  beforeAll(async () => {
    const lost = await startExchange({ 'log.level': 'error' });
    partner = partnerOf(lost, bpId);
    for (const id of [erased, withdrawn, sent, extended]) await partner.publish(id, randomBytes(100));
    await lost.program.stop();
    const [server, name] = [
      lost.databaseUrl.replace(/waypost_\w+$/, 'postgres'),
      /waypost_\w+$/.exec(lost.databaseUrl)[0],
    ];
    const backup = await createDatabase(server, undefined, name);
    await lost.start();
    await partner.upload(repeated, 'a');
    await partner.erase('outbound', erased).then(() => partner.erase('inbound', repeated));
    await partner.withdraw(withdrawn).then(() => partner.withdraw(sent));
    await partner.operate('POST', `/outbound/${bpId}/${extended}/extension`, { body: { until } });
    await partner.configure({ maxInboundBytes: 5 });
    await partner.configure({ maxInboundBytes: 7, messageTypes: ['order'], suspended: true });
    const logged = () => logLines(lost).flatMap(({ msg, entry }) => (msg === 'audit' ? [entry] : []));
    await eventually('all are logged', () => logged().length === 9);
    entries = logged();
    expect(entries).toEqual((await audit()).reverse());

    await sql(backup, `UPDATE outbound_message SET expires_at = now() WHERE message_id = $1`, [extended]);
    partner = partnerOf(await startExchange({ 'datasource.url': backup, '.restoring': true }), bpId);
    expect([(await partner.download(erased)).status, (await partner.download(sent)).status]).toEqual([200, 200]);
  });

  test('are applied again in any order, and name what came too late', async () => {
    expect((await replay(entries.toReversed())).reverse()).toEqual([
      'APPLIED',
      'NOTED',
      'APPLIED',
      'TOO_LATE',
      'APPLIED',
      'NOTED',
      'APPLIED',
      'APPLIED',
      'APPLIED',
    ]);
    expect((await partner.describe()).json).toMatchObject({
      suspended: true,
      maxInboundBytes: 7,
      messageTypes: ['order'],
    });
    expect([
      (await partner.status(erased)).json.erasedAt,
      await partner.statusOf(withdrawn),
      (await partner.status(extended)).json.expiresAt,
    ]).toEqual([TIME, 'WITHDRAWN', until]);
    expect((await partner.status(erased)).json.events.find(({ action }) => action === 'ERASED')).toMatchObject({
      action: 'ERASED',
      restoredBy: 'operator',
    });
    expect(await audit()).toEqual(entries.map((entry) => ({ ...entry, restoredBy: 'operator' })));
  });

  test('undo no later decision when they are repeated, and erase what was sent again', async () => {
    await partner.configure({ suspended: false });
    await partner.upload(repeated, 'a');
    await replay(entries);
    expect([
      (await partner.describe()).json.suspended,
      (await partner.collect(repeated)).status,
      (await audit()).length,
    ]).toEqual([false, 404, entries.length + 1]);
  });

  test('need no key, without which there is no evidence', async () => {
    const answers = [
      await partner.operate('GET', `/outbound/${bpId}/${sent}/evidence`),
      await partner.ask('GET', '/keys'),
    ];
    expect(answers.map(outcome)).toEqual(Array(2).fill('404 EVIDENCE_OFF'));
  });
});
