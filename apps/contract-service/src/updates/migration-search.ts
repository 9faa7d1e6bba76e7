import { CallerKey, takeTurn } from '@waypost/concurrency';
import type { Role } from '../names.js';

/** After looking at this many states of a topic, the search settles for a way that may be longer. */
const MAX_STATES = 5000;
const STATES_IN_A_TURN = 50;

/** Schemas by number. The first are the published versions, to which an app can move. */
export interface Compatibility {
  published: number;
  reads(reader: number, writer: number): boolean;
}

/** A role with a schema: where an app is on a topic, or where it goes. */
export interface Position {
  role: Role;
  schema: number;
}

export interface Way<User> {
  moves: { user: User; to: number }[];
  isShortest: boolean;
}

/**
 * A way is a chain of stops, by turns a version for consumers and one for producers, where each fits the next. Before
 * a stop can be used, the apps of the other role that do not fit it move to the stop before. No way is shorter than the
 * best chain: apps of one role never hinder each other, so all that move at one time can take the version that lasts
 * longest, and none gains by moving before it must.
 */
interface State {
  stop: Position;
  before?: State;
  /** How many apps are where, by `idOf`. */
  crowds: Map<number, number>;
  moves: number;
}

const OTHER = { CONSUMER: 'PRODUCER', PRODUCER: 'CONSUMER' } as const;
const ROLES = ['CONSUMER', 'PRODUCER'] as const;
const idOf = ({ role, schema }: Position): number => 2 * schema + ROLES.indexOf(role);
const positionOf = (id: number): Position => ({ role: id % 2 ? 'PRODUCER' : 'CONSUMER', schema: id >> 1 });

function fit(graph: Compatibility, one: Position, other: Position): boolean {
  if (one.role === other.role) return true;
  return one.role === 'CONSUMER' ? graph.reads(one.schema, other.schema) : graph.reads(other.schema, one.schema);
}

function stopsOf(graph: Compatibility, role: Role): Position[] {
  return Array.from({ length: graph.published }, (_, schema) => ({ role, schema }));
}

function stopsAfter(graph: Compatibility, stop: Position): Position[] {
  return stopsOf(graph, OTHER[stop.role]).filter((next) => fit(graph, stop, next));
}

function firstStops(graph: Compatibility, users: Position[]): Position[] {
  return ROLES.flatMap((role) => stopsOf(graph, role)).filter((stop) => users.every((user) => fit(graph, user, stop)));
}

/** How many stops each stop is from the nearest of `origins`, by `idOf`. */
function distancesFrom(graph: Compatibility, origins: Position[]): Map<number, number> {
  const distances = new Map(origins.map((origin) => [idOf(origin), 0]));
  for (const [id, distance] of distances) {
    for (const next of stopsAfter(graph, positionOf(id)).map(idOf))
      if (!distances.has(next)) distances.set(next, distance + 1);
  }
  return distances;
}

/** The versions to which all users of one topic can be brought. */
export function reachableBy(graph: Compatibility, users: Position[]): Set<number> {
  const reached = [...distancesFrom(graph, firstStops(graph, users)).keys()].map((id) => positionOf(id).schema);
  const hasBothRoles = users.some(({ role }) => role !== users[0]?.role);
  return new Set(reached.filter((schema) => !hasBothRoles || graph.reads(schema, schema)));
}

/** The fewest moves that bring all users of one topic to `target`, each of which fits the other role at that time. */
export async function findWay<User extends Position>(
  graph: Compatibility,
  users: User[],
  target: number,
  maxStates = MAX_STATES,
): Promise<Way<User> | undefined> {
  if (users.every(({ schema }) => schema === target)) return { moves: [], isShortest: true };
  if (!reachableBy(graph, users).has(target)) return undefined;
  const chain = await cheapestChain(graph, users, target, maxStates);
  return { moves: movesAlong(graph, users, chain ?? chainOfFewestStops(graph, users, target)), isShortest: !!chain };
}

/** An A* search. Its states are kept by the least number of moves that a way through them can have. */
async function cheapestChain(
  graph: Compatibility,
  users: Position[],
  target: number,
  maxStates: number,
): Promise<Position[] | undefined> {
  const movesLeft = leastMovesLeft(graph, target);
  const [open, fewestMoves] = [new Map<number, State[]>(), new Map<string, number>()];
  const consider = (states: State[]): void => {
    const rated = states.map((state) => ({ state, left: movesLeft(state) })).filter(({ left }) => left < Infinity);
    // The last is taken first: the one that has come furthest, and of equals the earliest version in the graph.
    for (const { state, left } of rated.reverse().sort((one, other) => other.left - one.left)) {
      const key = `${idOf(state.stop)} ${[...state.crowds].sort(([one], [other]) => one - other).join(' ')}`;
      if ((fewestMoves.get(key) ?? Infinity) <= state.moves) continue;
      fewestMoves.set(key, state.moves);
      const equals = open.get(state.moves + left) ?? [];
      open.set(state.moves + left, equals);
      equals.push(state);
    }
  };
  const crowds = new Map<number, number>();
  for (const id of users.map(idOf)) crowds.set(id, (crowds.get(id) ?? 0) + 1);
  consider(firstStops(graph, users).map((stop) => ({ stop, crowds, moves: 0 })));

  for (let seen = 1; seen <= maxStates; seen++) {
    const least = Math.min(...open.keys());
    const state = open.get(least)?.pop();
    if (!state) break;
    if (open.get(least)?.length === 0) open.delete(least);
    if (state.stop.schema === target) return chainTo(state);
    const next = stopsAfter(graph, state.stop).map((stop) => advance(graph, state, stop));
    // A stop to which nobody moves only makes the chain longer.
    consider(next.filter(({ moves }) => moves > state.moves));
    if (seen % STATES_IN_A_TURN === 0) await takeTurn(CallerKey.task('migrations'));
  }
  return undefined;
}

function advance(graph: Compatibility, before: State, stop: Position): State {
  const [crowds, refuge] = [new Map(before.crowds), idOf(before.stop)];
  let { moves } = before;
  for (const [id, count] of before.crowds) {
    if (fit(graph, positionOf(id), stop)) continue;
    crowds.delete(id);
    crowds.set(refuge, (crowds.get(refuge) ?? 0) + count);
    moves += count;
  }
  return { stop, before, crowds, moves };
}

/** Never too many: it counts each app as if the other role did whatever suits that app. */
function leastMovesLeft(graph: Compatibility, target: number): (state: State) => number {
  const distances = ROLES.map((role) => distancesFrom(graph, [{ role, schema: target }]));
  const known = new Map<number, number>();
  const alone = (id: number): number => {
    const ofRole = (other: number): number => distances[id % 2]?.get(other) ?? Infinity;
    const nearest = (): number => Math.min(...stopsAfter(graph, positionOf(id)).map(idOf).map(ofRole));
    const moves = known.get(id) ?? (id >> 1 === target ? 0 : (nearest() + 1) / 2);
    known.set(id, moves);
    return moves;
  };
  return ({ stop, crowds }) => {
    const here = idOf(stop);
    if (stop.schema !== target && alone(here) === Infinity) return Infinity;
    let left = 0;
    for (const [id, count] of crowds) {
      if (stop.schema === target) left += id >> 1 === target ? 0 : count;
      else left += count * Math.min(alone(id), id % 2 === here % 2 ? 1 + alone(here) : Infinity);
    }
    return left;
  };
}

function chainTo(last: State): Position[] {
  return [...(last.before ? chainTo(last.before) : []), last.stop];
}

function chainOfFewestStops(graph: Compatibility, users: Position[], target: number): Position[] {
  const goals = ROLES.map((role) => ({ role, schema: target }));
  const distances = distancesFrom(graph, goals);
  const distanceOf = (stop: Position): number => distances.get(idOf(stop)) ?? Infinity;
  const chain: Position[] = [];
  for (let stops = firstStops(graph, users); chain.at(-1)?.schema !== target;) {
    const nearest = stops.reduce((best, stop) => (distanceOf(stop) < distanceOf(best) ? stop : best));
    chain.push(nearest);
    stops = stopsAfter(graph, nearest);
  }
  return chain;
}

/** The chain's last stop is the target. All of its role move there, and then all the others. */
function movesAlong<User extends Position>(graph: Compatibility, users: User[], chain: Position[]): Way<User>['moves'] {
  const apps = users.map((user) => ({ user, role: user.role, schema: user.schema }));
  const stops = [...chain, ...chain.slice(-1).map(({ role, schema }) => ({ role: OTHER[role], schema }))];
  return stops.flatMap((stop, index) => {
    const next = chain[index + 1];
    const mustMove = (app: Position): boolean => (next ? !fit(graph, app, next) : app.schema !== stop.schema);
    const moving = apps.filter((app) => app.role === stop.role && mustMove(app));
    for (const app of moving) app.schema = stop.schema;
    return moving.map(({ user }) => ({ user, to: stop.schema }));
  });
}
