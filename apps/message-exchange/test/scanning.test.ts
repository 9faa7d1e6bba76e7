import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { renameSync } from 'node:fs';
import { createServer } from 'node:http';
import { atStop, eventually, freePort, has, sql, startClamd, THREAT, zipOf } from '@waypost/testing';
import { idsIn, metric, newIds, outcome, partnerOf, payloadFiles, startExchange } from './exchange.js';

const scanningBy = (clamd, more = {}) =>
  startExchange({ '.malwarescan.enabled': true, '.malwarescan.clamd': clamd, ...more });

const announced = (partner, count) =>
  eventually(
    `${count} are announced`,
    async () => {
      const { messages } = (await partner.feed()).json;
      return messages.length >= count && messages.map(({ messageId, scanStatus }) => [messageId, scanStatus]);
    },
    100,
  );

(has('malware scanning', 'clamd', 'zip') ? describe : describe.skip)('with clamd', () => {
  let clamd, exchange;
  beforeAll(async () => {
    clamd = await startClamd();
    exchange = await scanningBy(clamd.settings);
  });

  test.each([
    ['an empty payload', () => '', 'NO_THREATS_FOUND', '200'],
    ['a clean payload', () => randomBytes(300_000), 'NO_THREATS_FOUND', '200'],
    ['a threat', () => `<a>${THREAT}</a>`, 'THREATS_FOUND', '403 THREATS_FOUND'],
    [
      'a threat in the last bytes of 200 MB',
      () => Buffer.alloc(200e6, 1).fill(THREAT, 200e6 - THREAT.length),
      'THREATS_FOUND',
      '403 THREATS_FOUND',
    ],
    ['a clean archive', () => zipOf(1000, 'text'), 'NO_THREATS_FOUND', '200'],
    ['a threat at the end of a zipped 300 MB', () => zipOf(300e6, THREAT), 'THREATS_FOUND', '403 THREATS_FOUND'],
    ['an archive that unpacks to more than is scanned', () => zipOf(1100e6, THREAT), 'SCAN_FAILED', '403 SCAN_FAILED'],
    ['an archive with a password', () => zipOf(1000, THREAT, '-P', 'secret'), 'SCAN_FAILED', '403 SCAN_FAILED'],
  ])('%s is announced with its verdict', async (_, payload, status, answer) => {
    const [partner, id] = [partnerOf(exchange), randomUUID()];
    await partner.upload(id, payload());
    expect([await announced(partner, 1), outcome(await partner.collect(id))]).toEqual([[[id, status]], answer]);
  });

  test.each([{ MaxFileSize: '1M' }, { StreamMaxLength: '1M' }])(
    'a payload over %j is not called clean',
    async (limit) => {
      const [partner, id] = [partnerOf(await scanningBy((await startClamd(undefined, limit)).settings)), randomUUID()];
      await partner.upload(id, randomBytes(20_000_000));
      expect([await announced(partner, 1), outcome(await partner.collect(id))]).toEqual([
        [[id, 'SCAN_FAILED']],
        '403 SCAN_FAILED',
      ]);
    },
  );

  test('a threat makes a message BLOCKED, and only the internal API names it', async () => {
    const [partner, id] = [partnerOf(exchange), randomUUID()];
    await partner.upload(id, THREAT);
    await announced(partner, 1);
    const [{ scanStatus, threat, events, ...rest }, own] = [
      (await partner.inboundStatus(id)).json,
      (await partner.sent(`/${id}`)).json,
    ];
    expect([own.status, own, scanStatus, threat, events.length]).toEqual([
      'BLOCKED',
      rest,
      'THREATS_FOUND',
      'Waypost.Test.UNOFFICIAL',
      1,
    ]);
    expect(outcome(await partner.answerUpload(id, { outcome: 'ACKNOWLEDGED' }))).toBe('403 THREATS_FOUND');
  });

  test('a hung scanner leaves a message pending, and a rescan is a new announcement', async () => {
    const [partner, id] = [partnerOf(exchange), randomUUID()];
    clamd.program.signal('SIGSTOP');
    await partner.upload(id, 'a');
    await eventually('the scan is given up', () => exchange.program.output.includes('a scan gave no verdict'));
    expect([outcome(await partner.collect(id)), idsIn(await partner.feed())]).toEqual(['403 SCAN_PENDING', []]);
    expect(await metric(exchange, 'exchange_scan_backlog')).toBe(1);
    clamd.program.signal('SIGCONT');
    await announced(partner, 1);
    expect((await partner.rescan(id)).status).toBe(202);
    expect(await announced(partner, 2)).toEqual(Array(2).fill([id, 'NO_THREATS_FOUND']));
    expect(outcome(await partner.rescan(randomUUID()))).toBe('404 MESSAGE_NOT_FOUND');
  });

  test('a message that cannot be scanned holds up no other, and its late verdict comes after their cursor', async () => {
    const port = await freePort();
    const late = await scanningBy({ host: '127.0.0.1', port }, { '.malwarescan.concurrency': 1 });
    const [partner, [stuck, later]] = [partnerOf(late), newIds(2)];
    await partner.upload(stuck, randomBytes(100_000));
    await partner.upload(later, 'a');
    const [file] = payloadFiles(late);
    renameSync(file, `${file}.away`);
    await startClamd(port);
    expect(await announced(partner, 1)).toEqual([[later, 'NO_THREATS_FOUND']]);
    const [{ position }] = (await partner.feed()).json.messages;
    const { messages } = (await partner.feed({ query: { after: position }, headers: { prefer: 'wait=60' } })).json;
    expect(messages).toMatchObject([{ messageId: stuck, scanStatus: 'SCAN_FAILED' }]);

    renameSync(`${file}.away`, file);
    await partner.rescan(stuck);
    expect((await announced(partner, 3)).at(-1)).toEqual([stuck, 'NO_THREATS_FOUND']);
    expect((await partner.changes('inbound')).json.changes.map(({ status }) => status)).toEqual(['BLOCKED', 'WAITING']);
    expect((await partner.operate('GET', '/audit')).json.entries).toMatchObject([
      { action: 'RESCANNED', subject: 'test', messageId: stuck },
    ]);
  });

  test('a stalled store does not hold up the scan of small messages', async () => {
    const stalled = createServer(
      (request, response) => request.method === 'PUT' && request.resume().on('end', () => response.end()),
    );
    await once(stalled.listen(0, '127.0.0.1'), 'listening');
    atStop(() => stalled.close().closeAllConnections());
    const s3 = {
      bucket: 'b',
      endpoint: `http://127.0.0.1:${stalled.address().port}`,
      accessKeyId: 'a',
      secretAccessKey: 's',
      timeout: '1h',
    };
    const [partner, [small, ...large]] = [
      partnerOf(await scanningBy(clamd.settings, { '.storage.s3': s3 })),
      newIds(7),
    ];
    for (const id of large) expect((await partner.upload(id, randomBytes(100_000))).status).toBe(201);
    await partner.upload(small, 'a');
    expect(await announced(partner, 1)).toEqual([[small, 'NO_THREATS_FOUND']]);
  });

  test('a replica with scanning off never releases a threat, even one that waits for its rescan', async () => {
    const [partner, id] = [partnerOf(await startExchange(exchange.shared)), randomUUID()];
    await partnerOf(exchange, partner.bpId).upload(id, THREAT);
    await announced(partner, 1);
    expect([outcome(await partner.rescan(id)), outcome(await partner.collect(id))]).toEqual([
      '409 SCANNING_OFF',
      '403 THREATS_FOUND',
    ]);
    clamd.program.signal('SIGSTOP');
    await partnerOf(exchange).rescan(id);
    expect([outcome(await partner.rescan(id)), outcome(await partner.collect(id))]).toEqual([
      '409 SCANNING_OFF',
      '403 SCAN_PENDING',
    ]);
  });
});

test('a pending message does not expire, and a replica with scanning off releases it only when asked', async () => {
  const scanning = await scanningBy(
    { host: '127.0.0.1', port: await freePort() },
    { '.retention': '1s', '.sweep-interval': '1s' },
  );
  const [partner, id] = [partnerOf(await startExchange(scanning.shared)), randomUUID()];
  await partnerOf(scanning, partner.bpId).upload(id, 'a');
  await partnerOf(scanning, partner.bpId).publish(id, 'expires meanwhile');
  await eventually(
    'a sweep has passed',
    async () => (await sql(scanning.databaseUrl, 'SELECT FROM outbound_message WHERE swept')).length,
  );
  expect(outcome(await partner.collect(id))).toBe('403 SCAN_PENDING');
  expect([(await partner.rescan(id)).status, (await partner.rescan(id)).status]).toEqual([202, 202]);
  expect([await announced(partner, 1), (await partner.collect(id)).text]).toEqual([[[id, 'NOT_SCANNED']], 'a']);
});
