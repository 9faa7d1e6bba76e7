import { Injectable } from '@nestjs/common';
import { CallerKey, takeTurn } from '@waypost/concurrency';
import { invalidRequest } from '@waypost/problems';
import { orderedVersions, RegistryFault, typeKeyOf } from '@waypost/registry';
import { z } from 'zod';
import { blocks, findingsOf, type Rules } from '../gate/deployment-check.js';
import { excuse } from '../gate/excuses.js';
import type { Question } from '../gate/finding.js';
import { GateService, type Asked } from '../gate/gate.service.js';
import { SituationRepository } from '../gate/situation.repository.js';
import { interaction, namesOf, type ContractWithSchema } from '../gate/interaction.js';
import { LandscapeRepository } from '../gate/landscape.repository.js';
import type { Deployment } from '../names.js';
import { Registries } from '../registry/registries.js';
import { asFailClosed, DeployedTypes } from './deployed-types.js';
import type { FailClosed } from './counterparts.js';
import { migrationTo, type Migration, type NoMigration } from './migration.js';
import { refusalsWith } from './substitution.js';
import { versionGraphOf } from './version-graph.js';

export const alternative = interaction.omit({ appName: true, appVersion: true }).extend({
  versions: z.array(z.string()).describe('The published versions with which this contract would pass, oldest first.'),
  problem: z.string().optional().describe('Why the published versions are not known.'),
});
type Alternative = z.output<typeof alternative>;

interface MigrationQuery {
  messageType: string;
  to: string;
  environment: string;
}

/** Looks in the registry for versions that get past a no. The gate itself needs no registry. */
@Injectable()
export class WaysOutService {
  constructor(
    private readonly landscapes: LandscapeRepository,
    private readonly situations: SituationRepository,
    private readonly types: DeployedTypes,
    private readonly registries: Registries,
    private readonly gate: GateService,
  ) {}

  /** One for each contract that makes the answer a no. */
  async alternativesOf(asked: Deployment & Asked): Promise<Alternative[]> {
    const rules = this.gate.rulesOf(asked);
    const question = await this.gate.questionAbout(asked, rules);
    const refused = excuse(findingsOf(question), question, rules).open.filter((finding) => blocks(finding, rules));
    const sources = new Set(refused.map(({ source }) => source));
    const alternatives: Alternative[] = [];
    for (const contract of question.applicant.own?.filter((one) => sources.has(one)) ?? []) {
      const { messageType, messageTypeVersion, topic, role } = contract;
      const found = await this.fitting(contract, question, rules).catch(asFailClosed);
      const outcome = 'reason' in found ? { versions: [], problem: found.detail } : { versions: found };
      alternatives.push({ messageType, messageTypeVersion, topic, role, ...outcome });
    }
    return alternatives;
  }

  async migrationOf(query: MigrationQuery): Promise<Migration | NoMigration> {
    const outcome = await this.migrate(query).catch(asFailClosed);
    return 'detail' in outcome ? { message: outcome.detail, reason: outcome.reason, incompatibilities: [] } : outcome;
  }

  private async fitting(contract: ContractWithSchema, question: Question, rules: Rules): Promise<string[]> {
    const commit = await this.registries.atBranch(contract);
    const descriptor = await commit.descriptor(contract.messageType);
    const versions: string[] = [];
    for await (const { version, schema } of commit.schemas(descriptor, orderedVersions(descriptor))) {
      await takeTurn(CallerKey.task(contract.appName));
      if (schema instanceof RegistryFault) continue;
      if (refusalsWith({ version, schema }, [contract], question, rules).length === 0) versions.push(version);
    }
    return versions;
  }

  private async migrate(query: MigrationQuery): Promise<Migration | NoMigration | FailClosed> {
    const typeKey = typeKeyOf(query.messageType);
    const { contracts } = await this.situations.ofType(query.environment, typeKey);
    const replaced = contracts.filter(({ standing, basis }) => standing === 'deployed' && basis === 'replaced');
    if (replaced.length > 0) {
      const detail = `Uploaded again with other contracts since it was deployed: ${namesOf(replaced)}.`;
      return { reason: 'UNKNOWN_CONTRACTS', detail };
    }
    const type = await this.types.open(query, await this.landscapes.of(query.environment, typeKey));
    if ('reason' in type) return type;
    const { commit, descriptor } = type;
    const entry = descriptor.versions.find(({ version }) => version === query.to);
    if (!entry) throw invalidRequest(`Query parameter to must be a published version of ${descriptor.messageType}.`);
    const schema = await commit.schema(descriptor, entry);
    if (schema instanceof RegistryFault) throw schema;
    const comparisons = this.gate.newComparisons();
    return migrationTo({ version: query.to, schema }, await versionGraphOf(type, comparisons, entry), comparisons);
  }
}
