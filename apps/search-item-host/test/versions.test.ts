import { randomUUID } from 'node:crypto';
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
  const years = fc.uniqueArray(fc.integer({ min: 1990, max: 2090 }), { minLength: 2, maxLength: 5 });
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

test.each([
  [{ modified: '2026-01-31' }, 'Field modified must be a time with seconds and a zone'],
  [{ modified: '2026-01-31T08:00:00' }, 'Field modified must be a time with seconds and a zone'],
  [{ modified: '2026-01-31T08:00:00+23:00' }, 'Field modified must be a time with seconds and a zone'],
  [{ created: '2026-02-30T08:00:00Z' }, 'Field created must be a time'],
  [{ created: 1769846400 }, 'Field created must be a time'],
  [{ created: 'yesterday' }, 'Field created must be a time'],
  [{ created: '0001-01-01T00:00:00Z' }, 'years 1000 to 9999'],
  [{ modified: '9999-12-31T23:00:00-05:00' }, 'years 1000 to 9999'],
  [{ created: inYear(2021), modified: inYear(2020) }, 'Field created is later than modified'],
])('%j is refused', async (times, detail) => {
  expect((await store(randomUUID(), '1', times)).json).toMatchObject({
    status: 400,
    detail: expect.stringContaining(detail),
  });
});
