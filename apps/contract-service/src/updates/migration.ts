import { z } from 'zod';
import type { Comparisons } from '../gate/comparisons.js';
import { conflictsIn, pairingsOf, tellConflict, tellSome } from '../gate/conflicts.js';
import { interaction } from '../gate/interaction.js';
import { conflict, type Conflict } from '../gate/verdict.js';
import { findWay } from './migration-search.js';
import type { ReadableVersion } from './substitution.js';
import type { User, VersionGraph } from './version-graph.js';

export const migration = z.object({
  steps: z.array(interaction.pick({ appName: true, role: true, topic: true, messageTypeVersion: true })),
  shortest: z.boolean().describe('False if the search reached its limit, so that fewer steps might do.'),
});
export type Migration = z.output<typeof migration>;

export const noMigration = z.object({
  message: z.string(),
  reason: z.string().optional().describe('Why nothing can be proved, as in the explanation of updates.'),
  incompatibilities: z.array(conflict).describe('What would go wrong if an app took the version now.'),
});
export type NoMigration = z.output<typeof noMigration>;

/** Topics do not affect each other, so the shortest way is that of each topic in turn. */
export async function migrationTo(
  target: ReadableVersion,
  graph: VersionGraph,
  comparisons: Comparisons,
): Promise<Migration | NoMigration> {
  const found: Migration = { steps: [], shortest: true };
  const stuck = new Map<string, User[]>();
  const number = graph.versions.findIndex(({ version }) => version === target.version);
  for (const [topic, users] of graph.usersByTopic) {
    const way = await findWay(graph, users, number);
    if (!way) stuck.set(topic, users);
    found.shortest &&= way?.isShortest ?? true;
    for (const { user, to } of way?.moves ?? []) {
      const [{ appName, role }] = user.contracts;
      found.steps.push({ appName, role, topic, messageTypeVersion: graph.versions[to]?.version ?? '' });
    }
  }
  if (stuck.size === 0) return found;
  const incompatibilities = [...stuck.values()].flatMap((users) => obstaclesTo(target, users, comparisons));
  const sentences = [
    `No published versions lead to ${target.version} on ${[...stuck.keys()].join(', ')}.`,
    tellSome(incompatibilities.map((obstacle) => tellConflict(obstacle, 'could not'))),
    'Publish a version that fits both sides, or move to a new topic.',
  ];
  return { message: sentences.filter(Boolean).join(' '), incompatibilities };
}

/** One app of each role stands for all, since they would have the same schema. */
function obstaclesTo({ version, schema }: ReadableVersion, users: User[], comparisons: Comparisons): Conflict[] {
  const deployed = users.flatMap(({ contracts }) => contracts);
  const movers = [...new Map(deployed.map((one) => [one.role, one])).values()];
  const moved = movers.map((one) => ({ ...one, messageTypeVersion: version, schema }));
  return conflictsIn(pairingsOf(moved, deployed), comparisons).map(({ conflict }) => conflict);
}
