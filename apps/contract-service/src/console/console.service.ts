import { Injectable } from '@nestjs/common';
import { Problem } from '@waypost/problems';
import { isSemanticVersion } from '@waypost/registry';
import semver from 'semver';
import { StoredSchemas } from '../contracts/stored-schemas.js';
import { DeploymentsRepository } from '../deployments/deployments.repository.js';
import { byCode } from '../gate/conflicts.js';
import { GateService } from '../gate/gate.service.js';
import { interactionOf } from '../gate/interaction.js';
import { LandscapeRepository } from '../gate/landscape.repository.js';
import type { Deployment } from '../names.js';
import { explain } from '../updates/explanation.js';
import { UpdatesService } from '../updates/updates.service.js';
import { CatalogueRepository } from './catalogue.repository.js';
import { checkedLinks } from './checked-links.js';
import { asProblemText, notFound } from './problem-text.js';
import { RecordsRepository } from './records.repository.js';
import type { AppView, EnvironmentView } from './views.js';

@Injectable()
export class ConsoleService {
  constructor(
    private readonly catalogue: CatalogueRepository,
    private readonly records: RecordsRepository,
    private readonly deployments: DeploymentsRepository,
    private readonly landscapes: LandscapeRepository,
    private readonly schemas: StoredSchemas,
    private readonly updates: UpdatesService,
    private readonly gate: GateService,
  ) {}

  async environment(name: string): Promise<EnvironmentView> {
    const { contracts, presumed } = await this.landscapes.of(name);
    const landscape = { contracts: await this.schemas.attachTo(contracts), presumed };
    return { links: checkedLinks(landscape, this.gate.newComparisons()), waivers: await this.records.waiversIn(name) };
  }

  async app(appName: string, wanted?: string, version?: string): Promise<AppView> {
    const deployments = (await this.deployments.current()).filter((deployment) => deployment.appName === appName);
    if (deployments.length === 0 && !(await this.catalogue.hasUploads(appName))) throw notFound(`the app ${appName}`);
    const environment =
      wanted ??
      (deployments.find((deployment) => deployment.environment === 'PROD') ?? deployments[0])?.environment ??
      'PROD';

    const { contracts } = await this.landscapes.of(environment);
    const own = contracts.filter((contract) => contract.appName === appName);
    const messageTypes = [...new Set(own.map(({ messageType }) => messageType))].sort().map(async (messageType) => {
      const links = own.filter((contract) => contract.messageType === messageType).map(interactionOf);
      const [currentValue = '0.0.0'] = semver.sort(
        links.map(({ messageTypeVersion }) => messageTypeVersion).filter(isSemanticVersion),
      );
      const outcome = await this.updates
        .evaluate({ messageType, currentValue, environment, appName, explained: true })
        .then(explain)
        .then(({ detail, candidates }) => ({ problem: detail, updates: candidates }), asProblemText);
      return { messageType, currentValue, links, updates: [], ...outcome };
    });
    const view = { deployments, environment, messageTypes: await Promise.all(messageTypes) };
    const contractsUnknown = (await this.catalogue.unknownIn(environment)).some((app) => app.appName === appName);
    const appVersion = version ?? deployments.find((deployment) => deployment.environment === environment)?.appVersion;
    const gate = appVersion === undefined ? undefined : await this.verdictOn({ appName, appVersion, environment });
    const waivers = (await this.records.waiversIn(environment)).filter((waiver) => waiver.appName === appName);
    return { ...view, contractsUnknown, waivers, gate };
  }

  private async verdictOn(deployment: Deployment): Promise<AppView['gate']> {
    const { compatible, message, warnings, notices, waived } = await this.gate
      .check(deployment)
      .catch((error: unknown) => {
        if (!(error instanceof Problem) || error.status >= 500) throw error;
        return { compatible: false, message: error.message, warnings: [], notices: [], waived: [] };
      });
    return { version: deployment.appVersion, compatible, message, warnings, notices, waived: byCode(waived) };
  }
}
