import { Inject, Injectable } from '@nestjs/common';
import { CallerKey, takeTurn } from '@waypost/concurrency';
import { invalidRequest } from '@waypost/problems';
import { typeKeyOf } from '@waypost/registry';
import { SETTINGS } from '@waypost/service';
import { StoredSchemas } from '../contracts/stored-schemas.js';
import { refuseUnlistedEnvironment } from '../environments.js';
import type { AppVersion, Deployment } from '../names.js';
import type { Settings } from '../settings.js';
import { Comparisons } from './comparisons.js';
import { pairingsOf } from './conflicts.js';
import { checkDeployment, findingsOf, type Rules } from './deployment-check.js';
import { keyOf, type Question } from './finding.js';
import { interactionOf, type Contract } from './interaction.js';
import { planRelease } from './release-plan.js';
import { isRunning, stillCounts, type Applicant, type Situation } from './situation.js';
import { SituationRepository, type Facts, type Pipeline } from './situation.repository.js';
import type { NoPlan, Plan, Uses, Verdict } from './verdict.js';
import { WaiversRepository } from './waivers.repository.js';

export interface Asked {
  environment: string;
  strict?: boolean;
  baseline?: boolean;
}

@Injectable()
export class GateService {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly situations: SituationRepository,
    private readonly waivers: WaiversRepository,
    private readonly schemas: StoredSchemas,
  ) {}

  async check(asked: Deployment & Asked, rules = this.rulesOf(asked)): Promise<Verdict> {
    return this.judge(await this.factsOf([asked], asked), rules);
  }

  /**
   * The first check makes the comparisons, which are what takes long. The second, under the environment's lock, has only
   * those to make with versions that came in between.
   */
  async reserve(asked: Deployment & Asked, pipeline: Pipeline): Promise<Verdict> {
    const rules = this.rulesOf(asked);
    const early = await this.check(asked, rules);
    if (!early.compatible) return early;
    const verdict = await this.situations.reserveIf(asked, pipeline, (facts) => this.judge(facts, rules));
    if (!verdict) throw invalidRequest('The connection was closed before the version was reserved.');
    return verdict;
  }

  /** The answer is the check's, with the waiver. */
  async waive(asked: Deployment, reason: string, username: string): Promise<Verdict> {
    const rules = this.rulesOf(asked);
    const question = await this.questionAbout(asked, rules);
    const findings = [...new Set(findingsOf(question).map(keyOf))];
    const waiver = await this.waivers.save(asked, { findings, reason, username });
    return checkDeployment({ ...question.applicant, waiver }, question.situation, rules);
  }

  async plan(apps: AppVersion[], asked: Asked): Promise<Plan | NoPlan> {
    const { applicants, situation } = await this.withSchemas(await this.factsOf(apps, asked));
    return planRelease(applicants, situation, this.rulesOf(asked));
  }

  /** Everything that a check would count, so also what a version probably has, or had before it was uploaded again. */
  async usesOf(messageType: string, environment: string): Promise<Uses> {
    refuseUnlistedEnvironment(this.settings, environment);
    const { wasEverDeployedTo, contracts } = await this.situations.ofType(environment, typeKeyOf(messageType));
    const uses = contracts.filter(stillCounts).map((one) => ({ ...interactionOf(one), standing: one.standing }));
    return { wasEverDeployedTo, uses: [...new Map(uses.map((use) => [JSON.stringify(use), use])).values()] };
  }

  async questionAbout(asked: Deployment, rules: Rules): Promise<Question> {
    return this.questionOf(await this.factsOf([asked], asked), rules);
  }

  async situationOf(environment: string, typeKey: string): Promise<Situation> {
    return this.attachedTo(await this.situations.ofType(environment, typeKey));
  }

  rulesOf({ strict = false, baseline = false }: Asked): Rules {
    const isAlwaysStrict = this.settings.messagecontract.gate.strict;
    return { strict: strict || isAlwaysStrict, baseline, comparisons: this.newComparisons() };
  }

  newComparisons(): Comparisons {
    return new Comparisons(this.settings.messagecontract);
  }

  private factsOf(versions: AppVersion[], { environment }: Asked): Promise<Facts> {
    refuseUnlistedEnvironment(this.settings, environment);
    return this.situations.factsOf(versions, environment);
  }

  private async judge(facts: Facts, rules: Rules): Promise<Verdict> {
    const { applicant, situation } = await this.questionOf(facts, rules);
    return checkDeployment(applicant, situation, rules);
  }

  /** The check is one step, so the comparisons are made here, in turns with other requests. */
  private async questionOf(facts: Facts, { comparisons, baseline }: Rules): Promise<Question> {
    const { applicants, situation } = await this.withSchemas(facts);
    const [applicant] = applicants;
    if (!applicant) throw new Error('The facts lack the version that they were read for.');
    const { appName, own = [] } = applicant;
    const running = baseline ? situation.contracts.filter((one) => one.appName === appName && isRunning(one)) : [];
    const others = [...situation.contracts.filter(stillCounts), ...own];
    for (const { source, target } of pairingsOf([...own, ...running], others)) {
      if (comparisons.has(source, target.schema)) continue;
      await takeTurn(CallerKey.task(appName));
      comparisons.against(source, target.schema);
    }
    return { applicant, situation, comparisons };
  }

  private async withSchemas(facts: Facts): Promise<{ applicants: Applicant[]; situation: Situation }> {
    const applicants = [];
    for (const { own, ...applicant } of facts.applicants)
      applicants.push({ ...applicant, own: own && (await this.schemas.attachTo(own)) });
    return { applicants, situation: await this.attachedTo(facts.situation) };
  }

  private async attachedTo(situation: Situation<Contract>): Promise<Situation> {
    return { ...situation, contracts: await this.schemas.attachTo(situation.contracts) };
  }
}
