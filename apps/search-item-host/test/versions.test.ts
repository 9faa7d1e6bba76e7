import { randomUUID } from 'node:crypto';
import { sql } from '@waypost/testing';
import fc from 'fast-check';
import { indexType, outcome, startHost } from './host.js';

const host = await startHost({
  'searchitem.index-types': [
    { ...indexType('Order', 1, { a: 'a' }), default: true },
    indexType('Order', 2, { b: 'a' }),
  ],
});
const store = (id, version, times) => host.put('Order', id, { version, object: { a: 1 }, ...times });
const originOf = async (id, query) => (await host.find('Order', id, query)).json.origin;
const inYear = (year) => `${year}-01-01T00:00:00.000Z`;

test('the default major version answers when none is asked for', async () => {
  await store('1', '1');
  expect((await host.find('Order', '1')).json.data).toEqual({ a: 1 });
  expect((await host.find('Order', '1', { index_major_version: 2 })).json.data).toEqual({ b: 1 });
});

test('the latest version is current, in whatever order they come, one by one or at once', async () => {
  const years = fc.uniqueArray(fc.integer({ min: 1990, max: 2025 }), { minLength: 2, maxLength: 5 });
  const property = fc.asyncProperty(years, fc.boolean(), async (given, atOnce) => {
    const [id, latest] = [randomUUID(), Math.max(...given)];
    const write = async (year) =>
      expect(outcome(await store(id, `${year}`, { modified: inYear(year), created: inYear(1980) }))).toBe('201');
    if (atOnce) await Promise.all(given.map(write));
    else for (const year of given) await write(year);
    expect(await originOf(id)).toEqual({ id, version: `${latest}`, created: inYear(1980), modified: inYear(latest) });
    expect((await originOf(id, { origin_version: given[0] })).modified).toBe(inYear(given[0]));
  });
  await fc.assert(property, { seed: 5, numRuns: 25 });
});

test('a late version, new or repeated, does not bring a deleted object back, and the current one does', async () => {
  const id = randomUUID();
  await store(id, '2', { modified: inYear(2022) });
  await host.remove('Order', id);
  for (let times = 0; times < 2; times++) await store(id, '1', { modified: inYear(2021) });
  expect(outcome(await host.find('Order', id))).toBe('404 SEARCH_ITEM_NOT_FOUND');
  await store(id, '2', { modified: inYear(2022) });
  expect(await originOf(id)).toMatchObject({ version: '2', created: inYear(2021) });
});

test('a version without a time is made when it comes, and of two with the same time the second is current', async () => {
  const [mixed, tied] = [randomUUID(), randomUUID()];
  await store(mixed, 'live');
  await store(mixed, 'backfill', { created: inYear(2019), modified: inYear(2020) });
  expect(await originOf(mixed)).toMatchObject({ version: 'live', created: inYear(2019) });
  await store(tied, 'b', { modified: '2020-01-01T01:00:00+01:00' });
  await store(tied, 'a', { modified: inYear(2020) });
  expect((await originOf(tied)).version).toBe('a');
});

test('times that differ by microseconds are told apart', async () => {
  const id = randomUUID();
  await store(id, 'later', { modified: '2020-01-01T00:00:00.000002Z' });
  await store(id, 'earlier', { modified: '2020-01-01T01:00:00.000001999+01:00' });
  expect((await originOf(id)).version).toBe('later');
});

test.each([
  [23, '201'],
  [25, '400 INVALID_REQUEST'],
])('a version that is %i hours ahead gets %s', async (hours, expected) => {
  expect(outcome(await store(randomUUID(), '1', { modified: new Date(Date.now() + hours * 3_600_000) }))).toBe(
    expected,
  );
});

describe('an object whose current version an earlier release stored with a mistyped year', () => {
  /** Its correction, of 2022, was accepted too, and did not become current. */
  async function frozen() {
    const id = randomUUID();
    await store(id, 'correction', { modified: inYear(2022) });
    await store(id, 'typo', { modified: inYear(2023) });
    const misdate = `UPDATE object_version SET created_at = '2962-01-01' WHERE origin_id = $1 AND version = 'typo'`;
    await sql(host.databaseUrl, misdate, [id]);
    return id;
  }
  const lastChange = async () => (await host.changes({ size: 10_000 })).json.changes.at(-1);

  test.each([
    ['a new version', 'new', 2024, 'new', 2024],
    ['the correction, sent again', 'correction', 2022, 'correction', 2022],
    ['the same version with its right time', 'typo', 2023, 'typo', 2023],
    ['a backfill, which does not hide the correction', 'old', 2010, 'correction', 2022],
  ])('is freed by %s, and followers hear of it', async (_, version, year, current, currentYear) => {
    const [id, before] = [await frozen(), await lastChange()];
    expect(outcome(await store(id, version, { modified: inYear(year) }))).toBe('201');
    expect(await originOf(id)).toMatchObject({ version: current, modified: inYear(currentYear) });
    const { position, ...change } = await lastChange();
    expect([change, position === before.position]).toEqual([
      { type: 'Order', id, version: current, deleted: false },
      false,
    ]);
  });

  test('does not pass the year on to a version without a time', async () => {
    const id = await frozen();
    await store(id, 'new');
    const { version, modified } = await originOf(id);
    expect([version, modified < inYear(2962)]).toEqual(['new', true]);
  });
});

test.each([
  [{ modified: '2026-01-31' }, 'Field modified must be a time with seconds and a zone'],
  [{ modified: '2026-01-31T08:00:00' }, 'Field modified must be a time with seconds and a zone'],
  [{ modified: '2026-01-31T08:00:00+23:00' }, 'Field modified must be a time with seconds and a zone'],
  [{ created: '2026-02-30T08:00:00Z' }, 'Field created must be a time'],
  [{ created: 1769846400 }, 'Field created must be a time'],
  [{ created: 'yesterday' }, 'Field created must be a time'],
  [{ created: '0001-01-01T00:00:00Z' }, 'years 1000 to 9999'],
  [{ modified: '9999-12-31T23:00:00-05:00' }, 'years 1000 to 9999'],
  [{ modified: inYear(2962) }, 'Field modified is 2962-01-01T00:00:00.000Z, which is more than a day ahead'],
  [{ created: inYear(2021), modified: inYear(2020) }, 'Field created is later than modified'],
])('%j is refused', async (times, detail) => {
  expect((await store(randomUUID(), '1', times)).json).toMatchObject({
    status: 400,
    detail: expect.stringContaining(detail),
  });
});
