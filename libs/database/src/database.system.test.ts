import { eventually, PostgresPair, sql } from '@waypost/testing';
import { Database, writeStatement } from './index.js';

const INSERT = writeStatement('insert', 'INSERT INTO a DEFAULT VALUES');

test('hanging commits stay within the pool while reads are busy too, and their places come back', async () => {
  const pair = await PostgresPair.start({ synchronous: true });
  // A user who takes on another role does not see what its own backends wait for.
  await sql(
    pair.url,
    `CREATE ROLE owner; CREATE TABLE a (); GRANT ALL ON SCHEMA public TO owner; GRANT ALL ON a TO owner;
    CREATE USER app PASSWORD 'app' IN ROLE owner; ALTER ROLE app SET ROLE owner`,
  );
  const url = pair.url.replace(/\/\/[^@]*/, '//app:app');
  const small = await Database.open({ url, poolSize: 3, timeout: 300 }, { entities: [], migrations: [] });
  const write = () => small.run(INSERT).then(Boolean, () => false);
  const read = () => small.read((manager) => manager.query('SELECT pg_sleep(0.25)')).catch(() => undefined);
  await pair.cutOffStandby();
  await Promise.all([write(), write()]);
  let reading = true;
  const readers = Array.from({ length: 8 }, async () => {
    while (reading) await read();
  });
  for (let round = 0; round < 8; round++) await Promise.all([write(), write()]);
  reading = false;
  await Promise.all(readers);
  expect(await sql(pair.primary.url, `SELECT FROM pg_stat_activity WHERE wait_event = 'SyncRep'`)).toHaveLength(2);
  pair.reconnectStandby();
  await eventually('writes work again', write);
  await small.onApplicationShutdown();
});
