import { Injectable } from '@nestjs/common';
import { Problem } from '@waypost/problems';
import {
  compareMessages,
  isSemanticVersion,
  orderedVersions,
  RegistryFault,
  typeKeyOf,
  type ReadVersion,
} from '@waypost/registry';
import { takeTurn } from '@waypost/service';
import semver from 'semver';
import { StoredSchemas } from '../contracts/stored-schemas.js';
import { DeploymentsRepository } from '../deployments/deployments.repository.js';
import { interactionOf, type Contract } from '../gate/interaction.js';
import { LandscapeRepository } from '../gate/landscape.repository.js';
import { problem } from '../problems.js';
import { Registries, type Source } from '../registry/registries.js';
import { explain } from '../updates/explanation.js';
import { ambiguousSource } from '../updates/counterparts.js';
import { UpdatesService } from '../updates/updates.service.js';
import { CatalogueRepository } from './catalogue.repository.js';
import { environmentView } from './environment-view.js';
import type { AppView, Difference, EnvironmentView, MessageTypeView } from './views.js';

/** The matrix shows this many of the newest versions, and any older one that is deployed or asked for. */
const MATRIX_VERSIONS = 30;

interface TypeQuery {
  name: string;
  environment: string;
  reader?: string;
  writer?: string;
}

const notFound = (what: string): Problem => problem('NOT_FOUND', `No contract or deployment names ${what}.`);

@Injectable()
export class ConsoleService {
  constructor(
    private readonly catalogue: CatalogueRepository,
    private readonly deployments: DeploymentsRepository,
    private readonly landscapes: LandscapeRepository,
    private readonly schemas: StoredSchemas,
    private readonly registries: Registries,
    private readonly updates: UpdatesService,
  ) {}

  async environment(name: string): Promise<EnvironmentView> {
    const { contracts, presumed } = await this.landscapes.of(name);
    return environmentView({ contracts: await this.schemas.attachTo(contracts), presumed });
  }

  async messageType(query: TypeQuery): Promise<MessageTypeView> {
    const { contracts: alike } = await this.landscapes.of(query.environment, typeKeyOf(query.name));
    const exact = alike.filter(({ messageType }) => messageType === query.name);
    const contracts = exact.length > 0 ? exact : alike;
    const known = contracts[0] ?? (await this.catalogue.latestSourceOf(typeKeyOf(query.name)));
    if (!known) throw notFound(`the message type ${query.name}`);
    const bare = {
      messageType: known.messageType,
      deployed: contracts.map(interactionOf),
      versions: [],
      omittedVersions: 0,
      matrix: [],
    };
    return {
      ...bare,
      ...(await this.matrixOf(query, contracts.length > 0 ? contracts : [known], contracts).catch(asProblemText)),
    };
  }

  async app(appName: string, wanted?: string): Promise<AppView> {
    const deployments = (await this.deployments.current()).filter((deployment) => deployment.appName === appName);
    if (deployments.length === 0 && !(await this.catalogue.hasUploads(appName))) throw notFound(`the app ${appName}`);
    const environment =
      wanted ?? (deployments.find((deployment) => deployment.environment === 'PROD') ?? deployments[0])?.environment;
    if (environment === undefined) return { deployments, contractsUnknown: false, messageTypes: [] };

    const { contracts, presumed } = await this.landscapes.of(environment);
    const own = contracts.filter((contract) => contract.appName === appName);
    const messageTypes = [...new Set(own.map(({ messageType }) => messageType))].sort().map(async (messageType) => {
      const links = own.filter((contract) => contract.messageType === messageType).map(interactionOf);
      const [currentValue = '0.0.0'] = semver.sort(
        links.map(({ messageTypeVersion }) => messageTypeVersion).filter(isSemanticVersion),
      );
      const outcome = await this.updates
        .evaluate({ messageType, currentValue, environment, appName })
        .then(explain)
        .then(({ detail, candidates }) => ({ problem: detail, updates: candidates }), asProblemText);
      return { messageType, currentValue, links, updates: [], ...outcome };
    });
    const contractsUnknown = presumed.some((contract) => contract.appName === appName);
    return { deployments, environment, contractsUnknown, messageTypes: await Promise.all(messageTypes) };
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
      return compareMessages(row.schema, column.schema);
    };
    const matrix: MessageTypeView['matrix'] = [];
    for (const row of shown) {
      const cells = [];
      for (const column of shown) {
        await takeTurn(name);
        cells.push(compare(row, column)?.length ?? null);
      }
      matrix.push(cells);
    }
    return {
      commit: commit.hash,
      versions: shown.map(({ version, schema }) => ({
        version,
        problem: schema instanceof RegistryFault ? schema.message : undefined,
      })),
      omittedVersions: all.length - shown.length,
      matrix,
      differences: compare(
        shown.find(({ version }) => version === reader),
        shown.find(({ version }) => version === writer),
      ),
    };
  }
}

/** What the database knows is still shown when a registry cannot be read. */
function asProblemText(error: unknown): { problem: string } {
  if (error instanceof RegistryFault || (error instanceof Problem && error.code === 'REGISTRY_UNAVAILABLE'))
    return { problem: error.message };
  throw error;
}
