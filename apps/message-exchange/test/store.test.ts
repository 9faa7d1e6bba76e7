import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { declaredStatements } from '@waypost/database';
import { eventually, newDatabase, sql } from '@waypost/testing';
import pg from 'pg';
import { DataSource } from 'typeorm';
import { ENTITIES } from '../src/app.module.js';
import { MIGRATIONS } from '../src/migrations/index.js';
import { metric, newIds, partnerOf, startExchange } from './exchange.js';

const QUERIES = 'apps/message-exchange/queries';

test('each entity has exactly the columns, types and keys that the migrations give its table', async () => {
  const url = await newDatabase();
  const options = {
    entities: ENTITIES,
    migrations: MIGRATIONS,
    migrationsRun: true,
    migrationsTransactionMode: 'each',
  };
  const source = await new DataSource({ type: 'postgres', url, installExtensions: false, ...options }).initialize();
  await source.destroy();
  for (const { tableName, columns } of source.entityMetadatas) {
    const declared = columns.map((column) => ({
      name: column.databaseName,
      type: source.driver.normalizeType(column) + (column.isArray ? '[]' : ''),
      nullable: column.isNullable,
      key: column.isPrimary,
    }));
    const migrated = await sql(
      url,
      `SELECT attname AS name, format_type(atttypid, NULL) AS type, NOT attnotnull AS nullable, attnum = ANY (indkey) AS key
       FROM pg_attribute JOIN pg_index ON indrelid = attrelid AND indisprimary
       WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped`,
      [tableName],
    );
    const byName = (list) => Object.fromEntries(list.map(({ name, ...rest }) => [`${tableName}.${name}`, rest]));
    expect(byName(declared)).toEqual(byName(migrated));
  }
  expect(source.entityMetadatas.map(({ tableName }) => tableName)).toContain('outbound_message');
});

test('the folder queries has each prepared statement as PostgreSQL gets it; UPDATE_QUERIES=1 rewrites it', () => {
  const wanted = Object.fromEntries([...declaredStatements].map(([name, text]) => [`${name}.sql`, `${text.trim()}\n`]));
  if (process.env.UPDATE_QUERIES && !process.env.CI) {
    rmSync(QUERIES, { recursive: true, force: true });
    mkdirSync(QUERIES);
    for (const [name, text] of Object.entries(wanted)) writeFileSync(`${QUERIES}/${name}`, text);
  }
  const found = readdirSync(QUERIES).map((name) => [name, readFileSync(`${QUERIES}/${name}`, 'utf8')]);
  expect(Object.fromEntries(found)).toEqual(wanted);
});

test('a download and a receipt leave a message in its page, and so add nothing to its indexes', async () => {
  const exchange = await startExchange();
  const [partner, ids] = [partnerOf(exchange), newIds(40)];
  const given = { headers: { 'partner-external-reference': 'r' }, query: { groupId: 'g' } };
  for (const id of ids) {
    await Promise.all([partner.publish(id, 'x'.repeat(1024), given), partner.upload(id, 'x'.repeat(1024), given)]);
    await Promise.all([partner.download(id), partner.collect(id)]);
    await Promise.all([
      partner.answer(id, { outcome: 'ACKNOWLEDGED' }),
      partner.answerUpload(id, { outcome: 'ACKNOWLEDGED' }),
    ]);
  }
  // A backend reports what it has written when it ends.
  await exchange.program.stop();
  const counts = `SELECT sum(n_tup_upd)::int AS updates, sum(n_tup_hot_upd)::int AS "inPlace" FROM pg_stat_user_tables
    WHERE relname LIKE '%bound_message' HAVING sum(n_tup_upd) >= ${6 * ids.length}`;
  const { updates, inPlace } = await eventually(
    'all are counted',
    async () => (await sql(exchange.databaseUrl, counts))[0],
    10,
  );
  expect(inPlace / updates).toBeGreaterThan(0.5);
});

test('no read touches a counter, whose old versions an open snapshot keeps', async () => {
  const exchange = await startExchange();
  const [partner, id] = [partnerOf(exchange), randomUUID()];
  await Promise.all([partner.publish(id, 'a'), partner.upload(id, 'a')]);
  await partner.answer(id, { outcome: 'ACKNOWLEDGED' });
  const [[entry], [change]] = [(await partner.feed()).json.messages, (await partner.changes('outbound')).json.changes];
  await sql(
    exchange.databaseUrl,
    ['mailbox', 'feed', 'status_feed'].map((table) => `ALTER TABLE ${table} RENAME TO old_${table};`).join(''),
  );
  await sql(
    exchange.databaseUrl,
    `CREATE FUNCTION refuse() RETURNS bigint LANGUAGE plpgsql AS 'BEGIN RAISE ''read''; END';
    CREATE VIEW feed AS SELECT id, refuse() AS last_position FROM old_feed; CREATE VIEW status_feed AS TABLE feed`,
  );
  const answers = await Promise.all([
    partner.poll({ query: { lastMessageId: id }, headers: { prefer: 'wait=1' } }),
    partner.download(id, { method: 'HEAD' }),
    partner.status(id),
    partner.search('outbound', { bpId: partner.bpId }),
    partner.feed({ query: { after: entry.position } }),
    partner.changes('outbound', { after: change.position }),
  ]);
  expect(answers.map(({ status }) => status)).toEqual(Array(6).fill(200));
});

test('a metric counts the transactions since the oldest snapshot was taken', async () => {
  const exchange = await startExchange();
  const [partner, dump] = [partnerOf(exchange), new pg.Client(exchange.databaseUrl)];
  await dump.connect();
  await dump.query('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT FROM mailbox');
  for (const id of newIds(50)) await partner.publish(id, 'a');
  const age = await metric(exchange, 'exchange_oldest_snapshot_age_transactions');
  await dump.end();
  expect(age).toBeGreaterThanOrEqual(50);
});
