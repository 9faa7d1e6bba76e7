import { Inject, Injectable } from '@nestjs/common';
import { CallerKey, takeTurn } from '@waypost/concurrency';
import { SETTINGS } from '@waypost/service';
import { StoredSchemas } from '../contracts/stored-schemas.js';
import { refuseUnlistedEnvironment } from '../environments.js';
import type { Deployment } from '../names.js';
import type { Settings } from '../settings.js';
import { pairingsOf } from './conflicts.js';
import { checkDeployment, type Rules } from './deployment-check.js';
import { Comparisons, type ContractWithSchema } from './interaction.js';
import { planRelease } from './release-plan.js';
import type { Applicant, AppVersion, Situation } from './situation.js';
import { SituationRepository, type Facts } from './situation.repository.js';
import type { NoPlan, Plan, Verdict } from './verdict.js';

interface Asked {
  environment: string;
  strict: boolean;
}

@Injectable()
export class GateService {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly situations: SituationRepository,
    private readonly schemas: StoredSchemas,
  ) {}

  async check(asked: Deployment & Asked): Promise<Verdict> {
    return this.judge(await this.factsOf([asked], asked), asked);
  }

  /** It judges outside any lock, and starts over whenever another caller got in between. */
  async reserve(asked: Deployment & Asked, username: string): Promise<Verdict> {
    for (;;) {
      const facts = await this.factsOf([asked], asked);
      const verdict = await this.judge(facts, asked);
      if (!verdict.compatible || (await this.situations.reserveIfUnchanged(asked, facts, username))) return verdict;
    }
  }

  release(deployment: Deployment): Promise<void> {
    return this.situations.release(deployment);
  }

  async plan(apps: AppVersion[], asked: Asked): Promise<Plan | NoPlan> {
    const { applicants, situation } = await this.withSchemas(await this.factsOf(apps, asked));
    return planRelease(applicants, situation, this.rulesOf(asked));
  }

  private factsOf(versions: AppVersion[], { environment }: Asked): Promise<Facts> {
    refuseUnlistedEnvironment(this.settings, environment);
    return this.situations.factsOf(versions, environment);
  }

  private async judge(facts: Facts, asked: Asked): Promise<Verdict> {
    const { applicants, situation } = await this.withSchemas(facts);
    const [applicant] = applicants;
    if (!applicant) throw new Error('The facts lack the version that they were read for.');
    const [rules, own] = [this.rulesOf(asked), applicant.own ?? []];
    // The check is one step, so the comparisons, which are what takes long, are made beforehand.
    for (const { source, target } of pairingsOf(own, [...situation.contracts, ...own])) {
      if (rules.comparisons.has(source, target.schema)) continue;
      await takeTurn(CallerKey.task(applicant.appName));
      rules.comparisons.against(source, target.schema);
    }
    return checkDeployment(applicant, situation, rules);
  }

  private rulesOf({ strict }: Asked): Rules {
    return { strict: strict || this.settings.messagecontract.gate.strict, comparisons: new Comparisons() };
  }

  private async withSchemas(
    facts: Facts,
  ): Promise<{ applicants: Applicant<ContractWithSchema>[]; situation: Situation<ContractWithSchema> }> {
    const applicants = [];
    for (const { own, ...applicant } of facts.applicants)
      applicants.push({ ...applicant, own: own && (await this.schemas.attachTo(own)) });
    const contracts = await this.schemas.attachTo(facts.situation.contracts);
    return { applicants, situation: { ...facts.situation, contracts } };
  }
}
