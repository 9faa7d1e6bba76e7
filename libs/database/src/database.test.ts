import { readFile } from 'node:fs/promises';
import { atStop, newDatabase } from '@waypost/testing';
import { Database, readStatement } from './index.js';

const settings = { url: await newDatabase(), poolSize: 2, timeout: 15_000 };
const database = await Database.open(settings, { entities: [], migrations: [] });
atStop(() => database.onApplicationShutdown());

test('planner switches hold for an indexed statement, and for nothing after it on the same connection', async () => {
  const sql = `SELECT pg_backend_pid() AS pid, current_setting('enable_seqscan') AS scans, current_setting('enable_hashjoin') AS joins`;
  const [planned, unplanned] = [readStatement('planned', sql), readStatement('free', sql, { indexesOnly: false })];
  const [indexed, free] = [() => database.run(planned), () => database.read((manager) => manager.query(sql))];
  const rows = [await indexed(), await free(), await indexed(), await database.run(unplanned)].flat();
  expect(rows).toEqual(['off', 'on', 'off', 'on'].map((value) => ({ pid: rows[0].pid, scans: value, joins: value })));
});

test.each([
  ['a bug whose message says connection', () => undefined.connection],
  ['a bug whose message says timeout', () => Promise.reject(new RangeError('timeout must be positive'))],
  ['a missing file', () => readFile('/no/such/file')],
  ['several bugs at once', () => Promise.any([Promise.reject(new Error('one'))])],
  ['SQL that misuses an object', (manager) => manager.query('SELECT lastval()')],
])('%s is no outage', async (_, work) => {
  await expect(database.read(work)).rejects.not.toHaveProperty('status');
});

test.each([
  ['a statement that takes too long', `SET LOCAL statement_timeout = 1; SELECT pg_sleep(5)`],
  ['a backend that is ended', 'SELECT pg_terminate_backend(pg_backend_pid())'],
  ['a read-only server', 'SET TRANSACTION READ ONLY; CREATE TABLE a ()'],
])('%s is an outage', async (_, sql) => {
  await expect(database.transaction((manager) => manager.query(sql))).rejects.toMatchObject({ status: 503 });
});

test('two statements cannot have one name, under which a connection would run the first for the second', () => {
  readStatement('twin', 'SELECT 1');
  expect(() => readStatement('twin', 'SELECT 2')).toThrow('Two statements are named twin.');
});
