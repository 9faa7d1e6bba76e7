import { Injectable } from '@nestjs/common';
import type { Schema } from '@waypost/avro';
import { CallerKey, takeTurn } from '@waypost/concurrency';
import { orderedVersions, RegistryFault, typeKeyOf, type ReadVersion, type RegistryCommit } from '@waypost/registry';
import { storedFormsOf } from '../contracts/stored-forms.js';
import { StoredSchemas } from '../contracts/stored-schemas.js';
import type { Comparisons } from '../gate/comparisons.js';
import { GateService } from '../gate/gate.service.js';
import { areCounterparts, interactionOf, type Contract, type ContractWithSchema } from '../gate/interaction.js';
import { LandscapeRepository } from '../gate/landscape.repository.js';
import { Registries, type Source } from '../registry/registries.js';
import { ambiguousSource } from '../updates/counterparts.js';
import { CatalogueRepository } from './catalogue.repository.js';
import { asProblemText, notFound } from './problem-text.js';
import type { Difference, MessageTypeView } from './views.js';

/** The matrix shows this many of the newest versions, and any older one that is deployed or asked for. */
const MATRIX_VERSIONS = 30;

interface TypeQuery {
  name: string;
  environment: string;
  reader?: string;
  writer?: string;
}

@Injectable()
export class MessageTypeViews {
  constructor(
    private readonly catalogue: CatalogueRepository,
    private readonly landscapes: LandscapeRepository,
    private readonly schemas: StoredSchemas,
    private readonly registries: Registries,
    private readonly gate: GateService,
  ) {}

  async of(query: TypeQuery): Promise<MessageTypeView> {
    const { contracts: alike } = await this.landscapes.of(query.environment, typeKeyOf(query.name));
    const exact = alike.filter(({ messageType }) => messageType === query.name);
    const contracts = await this.schemas.attachTo(exact.length > 0 ? exact : alike);
    const known = contracts[0] ?? (await this.catalogue.latestSourceOf(typeKeyOf(query.name)));
    if (!known) throw notFound(`the message type ${query.name}`);
    return {
      messageType: known.messageType,
      deployed: contracts.map(interactionOf),
      inUse: await pairsInUse(contracts, this.gate.newComparisons()),
      ...{ versions: [], omittedVersions: 0, matrix: [], edited: [] },
      ...(await this.matrixOf(query, contracts.length > 0 ? contracts : [known], contracts).catch(asProblemText)),
    };
  }

  private async matrixOf(
    { name, reader, writer }: TypeQuery,
    sources: Source[],
    deployed: Contract[],
  ): Promise<Partial<MessageTypeView>> {
    const commit = await this.registries.atCommonBranch(sources);
    if (!commit) return { problem: ambiguousSource(deployed).detail };
    const descriptor = await commit.descriptor(name);
    const all = orderedVersions(descriptor);
    const wanted = new Set([reader, writer, ...deployed.map(({ messageTypeVersion }) => messageTypeVersion)]);
    const shown: ReadVersion[] = [];
    const chosen = all.filter(({ version }, index) => index >= all.length - MATRIX_VERSIONS || wanted.has(version));
    for await (const read of commit.schemas(descriptor, chosen)) shown.push(read);

    type Shown = ReadVersion | undefined;
    const compare = (row: Shown, column: Shown): Difference[] | undefined => {
      if (!row || !column || row.schema instanceof RegistryFault || column.schema instanceof RegistryFault)
        return undefined;
      return this.gate.newComparisons().against({ role: 'CONSUMER', schema: row.schema }, column.schema);
    };
    const matrix: MessageTypeView['matrix'] = [];
    for (const row of shown) {
      const cells = [];
      for (const column of shown) {
        await takeTurn(CallerKey.task(name));
        cells.push(compare(row, column)?.length ?? null);
      }
      matrix.push(cells);
    }
    return {
      commit: commit.hash,
      versions: shown.map(({ version, schema }) => ({
        version,
        problem: schema instanceof RegistryFault ? schema.message : undefined,
        key: schema instanceof RegistryFault || !schema.key ? undefined : outline(schema.key),
      })),
      omittedVersions: all.length - shown.length,
      matrix,
      edited: await editedVersions(commit, deployed),
      differences: compare(
        shown.find(({ version }) => version === reader),
        shown.find(({ version }) => version === writer),
      ),
    };
  }
}

async function pairsInUse(
  contracts: ContractWithSchema[],
  comparisons: Comparisons,
): Promise<MessageTypeView['inUse']> {
  const kindOf = ({ role, topic, messageTypeVersion, schemaHash, valueHash, keyHash }: Contract): string =>
    JSON.stringify([role, topic, messageTypeVersion, schemaHash, valueHash, keyHash]);
  const kinds = [...new Map(contracts.map((contract) => [kindOf(contract), contract])).values()];
  const pairs = new Map<string, MessageTypeView['inUse'][number]>();
  for (const consumer of kinds.filter(({ role }) => role === 'CONSUMER')) {
    for (const producer of kinds.filter((other) => areCounterparts(consumer, other))) {
      if (!comparisons.has(consumer, producer.schema)) await takeTurn(CallerKey.task(consumer.messageType));
      const [reader, writer] = [consumer.messageTypeVersion, producer.messageTypeVersion];
      // Apps may have one version in several editions, and the worst pair counts.
      const differences = comparisons.against(consumer, producer.schema);
      const key = JSON.stringify([reader, writer]);
      if (differences.length >= (pairs.get(key)?.differences.length ?? 0))
        pairs.set(key, { reader, writer, differences });
    }
  }
  return [...pairs.values()];
}

async function editedVersions(commit: RegistryCommit, deployed: Contract[]): Promise<string[]> {
  const edited: string[] = [];
  for (const [version, contract] of new Map(deployed.map((one) => [one.messageTypeVersion, one]))) {
    const now = await storedFormsOf(commit, contract).catch(asProblemText);
    const isSame = ({ schemaHash, valueHash, keyHash }: Contract): boolean =>
      !('problem' in now) &&
      (valueHash ? valueHash === now.valueHash && keyHash === now.keyHash : schemaHash === now.schemaHash);
    if (!deployed.filter(({ messageTypeVersion }) => messageTypeVersion === version).every(isSame))
      edited.push(version);
  }
  return edited;
}

/** As in `shop.OrderKey { string id }`. */
function outline(schema: Schema, isRoot = true): string {
  if (schema.type === 'union') return schema.branches.map((branch) => outline(branch, false)).join(' | ');
  if (schema.type !== 'record' || !isRoot) return 'fullName' in schema ? schema.fullName : schema.type;
  return `${schema.fullName} { ${schema.fields.map(({ name, schema: type }) => `${outline(type, false)} ${name}`).join(', ')} }`;
}
