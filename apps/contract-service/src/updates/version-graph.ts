import { CallerKey, takeTurn } from '@waypost/concurrency';
import { orderedVersions, RegistryFault, type TypeVersion } from '@waypost/registry';
import { isStoredAs } from '../contracts/stored-forms.js';
import type { Comparisons } from '../gate/comparisons.js';
import type { ContractWithSchema } from '../gate/interaction.js';
import type { DeployedType } from './deployed-types.js';
import type { Compatibility, Position } from './migration-search.js';
import type { ReadableVersion } from './substitution.js';

/** A way leads through this many of a type's newest versions at most, since each is compared with each. */
export const MAX_VERSIONS_ON_THE_WAY = 100;

/** What one app reads from a topic, or writes to it. That is one contract, unless the app has several versions. */
export interface User extends Position {
  contracts: [ContractWithSchema, ...ContractWithSchema[]];
}

export interface VersionGraph extends Compatibility {
  /** The published versions that can be read, by their numbers in the graph. */
  versions: ReadableVersion[];
  usersByTopic: Map<string, User[]>;
}

/** Which version of a type reads which, and where its deployed users are. */
export async function versionGraphOf(
  type: DeployedType,
  comparisons: Comparisons,
  target?: TypeVersion,
): Promise<VersionGraph> {
  const versions: VersionGraph['versions'] = [];
  for await (const { version, schema } of type.commit.schemas(type.descriptor, onTheWay(type, target)))
    if (!(schema instanceof RegistryFault)) versions.push({ version, schema });

  const schemas = versions.map(({ schema }) => [schema]);
  const [numbers, usersByTopic] = [new Map<string, number>(), new Map<string, User[]>()];
  for (const contracts of contractsByUser(type.deployed)) {
    const [{ role, topic }] = contracts;
    const key = JSON.stringify(contracts.map((one) => [one.messageTypeVersion, one.valueHash, one.keyHash]));
    const schema =
      numbers.get(key) ??
      publishedNumberOf(contracts, versions) ??
      schemas.push(contracts.map((one) => one.schema)) - 1;
    numbers.set(key, schema);
    usersByTopic.set(topic, [...(usersByTopic.get(topic) ?? []), { role, schema, contracts }]);
  }

  const matrix: boolean[][] = [];
  for (const [row, readers] of schemas.entries()) {
    const cells: boolean[] = [];
    // Nobody moves to a schema that is only deployed, so two of those are never compared.
    for (const writers of row < versions.length ? schemas : schemas.slice(0, versions.length)) {
      await takeTurn(CallerKey.task(type.descriptor.messageType));
      cells.push(
        readers.every((schema) =>
          writers.every((writer) => comparisons.against({ role: 'CONSUMER', schema }, writer).length === 0),
        ),
      );
    }
    matrix.push(cells);
  }
  const reads = (reader: number, writer: number): boolean => matrix[reader]?.[writer] ?? false;
  return { published: versions.length, versions, usersByTopic, reads };
}

/** In the order in which the search prefers them: from the target downwards, and then those above it. */
function onTheWay({ descriptor }: DeployedType, target?: TypeVersion): TypeVersion[] {
  const all = orderedVersions(descriptor);
  const chosen = all.filter((entry, index) => index >= all.length - MAX_VERSIONS_ON_THE_WAY || entry === target);
  const above = target ? chosen.splice(chosen.indexOf(target) + 1) : [];
  return [...chosen.reverse(), ...above];
}

function contractsByUser(deployed: ContractWithSchema[]): User['contracts'][] {
  const users = new Map<string, User['contracts']>();
  for (const contract of deployed) {
    const key = JSON.stringify([contract.appName, contract.role, contract.topic]);
    users.set(key, [contract, ...(users.get(key) ?? [])]);
  }
  return [...users.values()];
}

/** Nothing if the version has been edited or removed since the app was built, or if the app has several. */
function publishedNumberOf([contract, ...more]: User['contracts'], versions: ReadableVersion[]): number | undefined {
  const number = versions.findIndex(
    ({ version, schema }) => version === contract.messageTypeVersion && isStoredAs(schema, contract),
  );
  return number >= 0 && more.length === 0 ? number : undefined;
}
