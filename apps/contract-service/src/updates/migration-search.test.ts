import fc from 'fast-check';
import { findWay, reachableBy } from './migration-search.js';

const fitsOthers = ({ reads }, users, { role }, schema) =>
  users.every(
    (other) => other.role === role || (role === 'CONSUMER' ? reads(schema, other.schema) : reads(other.schema, schema)),
  );

/** Tries every move of every app, breadth first. */
function fewestMoves(graph, start, target) {
  const seen = new Set();
  for (let [moves, states] = [0, [start]]; states.length > 0; moves++) {
    if (states.some((users) => users.every(({ schema }) => schema === target))) return moves;
    states = states.flatMap((users) =>
      users.flatMap((user, index) =>
        Array.from({ length: graph.published }, (_, schema) => schema).flatMap((schema) => {
          const next = users.with(index, { ...user, schema });
          const key = next
            .map((one) => one.role[0] + one.schema)
            .sort()
            .join();
          if (seen.has(key) || !fitsOthers(graph, users, user, schema)) return [];
          seen.add(key);
          return [next];
        }),
      ),
    );
  }
  return undefined;
}

/** Where the users end up, or nothing if a move does not fit. */
function replay(graph, start, moves) {
  const users = start.map((user) => ({ ...user }));
  for (const { user, to } of moves) {
    if (to >= graph.published || !fitsOthers(graph, users, user, to)) return undefined;
    users[start.indexOf(user)].schema = to;
  }
  return [...new Set(users.map(({ schema }) => schema))];
}

const SCHEMAS = 7;
const schema = fc.nat(SCHEMAS - 1);
/** Mostly neighbours fit, so that ways are long. The last schema is deployed only. */
const cases = fc.record({
  dice: fc.array(fc.noBias(fc.nat(9)), { minLength: SCHEMAS ** 2, maxLength: SCHEMAS ** 2 }),
  users: fc.array(fc.record({ role: fc.constantFrom('CONSUMER', 'PRODUCER'), schema }), { minLength: 3, maxLength: 5 }),
  target: fc.nat(SCHEMAS - 2),
});

test('on small cases, a way is as short as a brute-force search finds, and each of its moves fits', async () => {
  const found = { none: 0, direct: 0, indirect: 0 };
  const property = fc.asyncProperty(cases, async ({ dice, users, target }) => {
    const reads = (reader, writer) => dice[reader * SCHEMAS + writer] < ([9, 8, 4][Math.abs(reader - writer)] ?? 1);
    const graph = { published: SCHEMAS - 1, reads };
    const [way, fewest] = [await findWay(graph, users, target), fewestMoves(graph, users, target)];
    expect(way?.moves.length).toBe(fewest);
    if (fewest !== 0) expect(reachableBy(graph, users).has(target)).toBe(fewest !== undefined);
    if (way) expect([way.isShortest, replay(graph, users, way.moves)]).toEqual([true, [target]]);
    found[!way ? 'none' : way.moves.some(({ to }) => to !== target) ? 'indirect' : 'direct']++;
  });
  await fc.assert(property, { seed: 23, numRuns: Number(process.env.MIGRATION_CASES ?? 400) });
  expect(Math.min(...Object.values(found))).toBeGreaterThan(40);
});

const crowd = (schemaOf) =>
  Array.from({ length: 200 }, (_, app) => ({ role: app % 2 ? 'CONSUMER' : 'PRODUCER', schema: schemaOf(app >> 1) }));

test.each([1, 3, 8])('200 apps get the shortest way over 30 versions that each fit the next %i', async (span) => {
  const graph = { published: 30, reads: (reader, writer) => Math.abs(reader - writer) <= span };
  const users = crowd((app) => app % (span + 1));
  const { moves, isShortest } = await findWay(graph, users, 29);
  expect([isShortest, replay(graph, users, moves)]).toEqual([true, [29]]);
});

test('a search that reaches its limit still gives a way that fits, and says that it may be longer', async () => {
  const graph = { published: 30, reads: (reader, writer) => Math.abs(reader - writer) <= 3 };
  const users = crowd((app) => app % 4);
  const { moves, isShortest } = await findWay(graph, users, 29, 2);
  expect([isShortest, replay(graph, users, moves)]).toEqual([false, [29]]);
});
