import { randomBytes, randomUUID } from 'node:crypto';
import { appendFileSync, chownSync, copyFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  eventually,
  has,
  LocalService,
  makeCertificate,
  newDatabase,
  PostgresPair,
  send,
  sql,
  startOwnPostgres,
  startPgBouncer,
} from '@waypost/testing';
import { idsIn, newIds, outcome, partnerOf, refusal, startExchange } from './exchange.js';

describe('while the synchronous standby is away', () => {
  const settings = { 'datasource.timeout': '1s', 'datasource.pool-size': 6 };
  let pair, exchange, partner, before, answers;
  const backends = async (condition) =>
    (await sql(pair.primary.url, `SELECT FROM pg_stat_activity WHERE application_name = 'waypost' AND ${condition}`))
      .length;
  beforeAll(async () => {
    pair = await PostgresPair.start({ synchronous: true });
    exchange = await startExchange({ ...settings, 'datasource.url': pair.url });
    [partner, before, answers] = [partnerOf(exchange), randomUUID(), []];
    await partner.publish(before, 'a');
    // A first download is recorded, and so is a write.
    await partner.download(before);
    await eventually('it is recorded', async () => (await partner.statusOf(before)) === 'DOWNLOADED');
    await pair.cutOffStandby();
    // Each is for another partner, so that it waits for the standby and not for an earlier one's lock.
    for (let round = 0; round < 5; round++) {
      const writes = newIds(8).map((id, n) => partnerOf(exchange).publish(id, randomBytes(n % 2 ? 1 : 100_000)));
      answers.push(...(await Promise.all(writes)));
    }
  });

  test('writes get 503, and the log names the cause', () => {
    expect(new Set(answers.map(outcome))).toEqual(new Set(['503 DATABASE_UNAVAILABLE']));
    expect(exchange.program.output).toContain('a commit waits for a synchronous standby');
  });

  test('the exchange stays within its pool, its one session and the connection for readiness', async () => {
    expect(await backends(`wait_event = 'SyncRep'`)).toBe(4);
    expect(await backends('true')).toBeLessThanOrEqual(6 + 1 + 1);
  });

  test('reads are served, also by a replica that starts now', async () => {
    for (const replica of [exchange, await startExchange({ ...settings, ...exchange.shared })]) {
      const reader = partnerOf(replica, partner.bpId);
      const ready = await send(`${replica.url}/health/ready`);
      expect([idsIn(await reader.poll()), (await reader.download(before)).text, ready.status]).toEqual([
        [before],
        'a',
        200,
      ]);
    }
  });

  test('writes work again once it is back', async () => {
    pair.reconnectStandby();
    const id = randomUUID();
    await eventually('a write succeeds', async () => (await partner.publish(id, 'b')).status === 201);
    expect(idsIn(await partner.poll())).toEqual([before, id]);
  });
});

(has('TLS to PostgreSQL', 'openssl') ? describe : describe.skip)('a server with a private CA', () => {
  let url, certificate;
  beforeAll(async () => {
    const postgres = await startOwnPostgres();
    const data = join(postgres.folder, 'data');
    certificate = makeCertificate('IP:127.0.0.1');
    await postgres.program().stop();
    for (const [name, file] of Object.entries({
      'server.crt': certificate.certFile,
      'server.key': certificate.keyFile,
    })) {
      copyFileSync(file, join(data, name));
      chownSync(join(data, name), statSync(data).uid, statSync(data).gid);
    }
    appendFileSync(join(data, 'postgresql.conf'), 'ssl = on\n');
    writeFileSync(
      join(data, 'pg_hba.conf'),
      'hostssl all all 127.0.0.1/32 scram-sha-256\nhost postgres all 127.0.0.1/32 scram-sha-256\n',
    );
    await postgres.start();
    url = postgres.url;
  });

  test.each(['', '?sslmode=verify-full'])('is trusted through ca-file, with %j in the URL', async (query) => {
    const exchange = await startExchange({ 'datasource.url': url + query, 'datasource.ca-file': certificate.certFile });
    expect((await partnerOf(exchange).upload(randomUUID(), 'a')).status).toBe(201);
  });

  test('without ca-file, stops the start with a line that names the setting', async () => {
    expect(await refusal({ 'datasource.url': `${url}?sslmode=verify-full` })).toContain('svc.datasource.ca-file');
  });

  test('is refused under another CA, and under a name that its certificate lacks', async () => {
    const other = { 'datasource.url': `${url}?sslmode=no-verify`, 'datasource.ca-file': makeCertificate().certFile };
    expect(await refusal(other)).toMatch(/self.signed certificate/);
    const byName = {
      'datasource.url': url.replace('127.0.0.1', 'localhost'),
      'datasource.ca-file': certificate.certFile,
    };
    expect(await refusal(byName)).toMatch(/does not match.*svc.datasource.verify-name/);
  });

  test('with verify-name false, is trusted under any name, and still only under its CA', async () => {
    const byName = { 'datasource.url': url.replace('127.0.0.1', 'localhost'), 'datasource.verify-name': false };
    const exchange = await startExchange({ ...byName, 'datasource.ca-file': certificate.certFile });
    expect((await partnerOf(exchange).upload(randomUUID(), 'a')).status).toBe(201);
    expect(await refusal({ ...byName, 'datasource.ca-file': makeCertificate().certFile })).toMatch(/self.signed/);
    expect(await refusal(byName)).toContain('ca-file is required');
  });
});

test("the feed does not depend on the server's DateStyle", async () => {
  const url = await newDatabase();
  await sql(url, `ALTER DATABASE ${/waypost_\w+/.exec(url)[0]} SET DateStyle = 'SQL, DMY'`);
  const partner = partnerOf(await startExchange({ 'datasource.url': url }));
  await partner.upload(randomUUID(), 'a');
  expect((await partner.feed()).json.messages[0].receivedAt).toMatch(/^\d{4}-.*Z$/);
});

test('a user who may not create tables is told the grant, which is then enough', async () => {
  const { url } = await startOwnPostgres();
  await sql(url, `CREATE USER app PASSWORD 'app'; REVOKE CREATE ON SCHEMA public FROM PUBLIC`);
  const settings = { 'datasource.url': url.replace(/\/\/[^@]*/, '//app:app') };
  expect(await refusal(settings)).toContain('GRANT CREATE ON SCHEMA public');
  await sql(url, 'GRANT CREATE ON SCHEMA public TO app');
  expect((await partnerOf(await startExchange(settings)).upload(randomUUID(), 'a')).status).toBe(201);
});

(has('pooling', 'pgbouncer') ? describe : describe.skip)('behind PgBouncer', () => {
  test.each([
    { pool_mode: 'transaction' },
    { pool_mode: 'transaction', server_round_robin: 1, min_pool_size: 2, default_pool_size: 2 },
    { pool_mode: 'statement' },
  ])('with %j, the exchange refuses to start and says why', async (pooling) => {
    const url = await startPgBouncer(await newDatabase(), pooling);
    await Promise.all([1, 2].map(() => sql(url, 'SELECT pg_sleep(0.2)')));
    expect(await refusal({ 'datasource.url': url })).toContain('a pooler in transaction or statement mode');
  });

  test('in session mode, concurrent requests all work', async () => {
    const url = await startPgBouncer(await newDatabase(), { pool_mode: 'session' });
    const exchange = await startExchange({ 'datasource.url': url });
    const roundTrips = newIds(100).map(async (id) => {
      const partner = partnerOf(exchange);
      return [
        (await partner.publish(id, 'a')).status,
        idsIn(await partner.poll()).length,
        (await partner.download(id)).text,
      ];
    });
    expect(await Promise.all(roundTrips)).toEqual(Array(100).fill([201, 1, 'a']));
  });

  test('a server that crashes behind it is an outage, not a fault of the service', async () => {
    const postgres = await startOwnPostgres();
    const url = await startPgBouncer(postgres.url, { pool_mode: 'session' });
    const partner = partnerOf(await startExchange({ 'datasource.url': url, 'datasource.timeout': '5s' }));
    await sql(
      postgres.url,
      `CREATE FUNCTION crawl() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(60); END';
      CREATE TRIGGER crawl AFTER INSERT ON outbound_message EXECUTE FUNCTION crawl()`,
    );
    const answer = partner.publish(randomUUID(), 'a');
    const asleep = `SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'`;
    process.kill((await eventually('it runs', async () => (await sql(postgres.url, asleep))[0])).pid, 'SIGKILL');
    expect(outcome(await answer)).toBe('503 DATABASE_UNAVAILABLE');
  });

  test('in transaction mode, a service that needs no session warns, and can start again', async () => {
    const direct = await newDatabase();
    const url = await startPgBouncer(direct, { pool_mode: 'transaction' });
    const { program } = await LocalService.start('contract-service', { 'datasource.url': url });
    expect(program.output).toContain('a pooler in transaction or statement mode');
    await LocalService.start('contract-service', { 'datasource.url': direct });
  });
});
