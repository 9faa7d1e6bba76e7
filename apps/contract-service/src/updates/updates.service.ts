import { Injectable } from '@nestjs/common';
import { CallerKey, takeTurn } from '@waypost/concurrency';
import { orderedVersions, RegistryFault, typeKeyOf } from '@waypost/registry';
import semver from 'semver';
import type { Comparisons } from '../gate/comparisons.js';
import { byCode } from '../gate/conflicts.js';
import { GateService } from '../gate/gate.service.js';
import { LandscapeRepository, type Landscape } from '../gate/landscape.repository.js';
import { similarTopics } from '../gate/notices.js';
import type { Notice } from '../gate/verdict.js';
import { judgeAgainst, type Candidate } from './candidates.js';
import type { FailClosed } from './counterparts.js';
import { asFailClosed, DeployedTypes, type DeployedType, type TypeQuery } from './deployed-types.js';
import { reachableBy } from './migration-search.js';
import { refusalsWith, successorsOf, type ReadableVersion } from './substitution.js';
import { versionGraphOf } from './version-graph.js';

export interface UpdateQuery extends TypeQuery {
  currentValue: string;
  environment: string;
  strict?: boolean;
  /** Also finds out which versions can be reached in steps. That changes no verdict, and takes longer. */
  explained?: boolean;
}

export interface Evaluation extends Partial<FailClosed> {
  commit?: string;
  deployedContracts: number;
  /** Oldest first. There are none when there is a `reason`. */
  candidates: Candidate[];
  similarTopics: Notice[];
}

type StrictGate = (candidate: ReadableVersion, comparisons: Comparisons) => Promise<Candidate['refusals']>;

/** The one evaluation behind the releases, their explanation and the console. */
@Injectable()
export class UpdatesService {
  constructor(
    private readonly landscapes: LandscapeRepository,
    private readonly types: DeployedTypes,
    private readonly gate: GateService,
  ) {}

  async evaluate(query: UpdateQuery): Promise<Evaluation> {
    const landscape = await this.landscapes.of(query.environment, typeKeyOf(query.messageType));
    const { contracts } = landscape;
    const own = contracts.filter(({ appName }) => appName === (query.appName ?? appName));
    return {
      deployedContracts: contracts.length,
      candidates: [],
      similarTopics: query.explained ? similarTopics(own, contracts) : [],
      ...(await this.judge(query, landscape).catch(asFailClosed)),
    };
  }

  private async judge(
    query: UpdateQuery,
    landscape: Landscape,
  ): Promise<FailClosed | { commit: string; candidates: Candidate[] }> {
    const type = await this.types.open(query, landscape);
    if ('reason' in type) return type;
    const { commit, descriptor, counterparts, deployed } = type;
    const newer = orderedVersions(descriptor).filter(({ version }) => semver.gt(version, query.currentValue));
    const judge = judgeAgainst(counterparts, deployed);
    const strictGate = this.gate.rulesOf(query).strict ? await this.strictGateFor(query, type) : undefined;
    const candidates = [];
    for await (const { version, schema } of commit.schemas(descriptor, newer)) {
      await takeTurn(CallerKey.task(descriptor.messageType));
      // New for each version, so that its schema need not be kept.
      const comparisons = this.gate.newComparisons();
      const candidate = judge({ version, schema }, comparisons);
      const isOpen = candidate.safe && !(schema instanceof RegistryFault);
      const refusals = isOpen ? await strictGate?.({ version, schema }, comparisons) : undefined;
      candidates.push(refusals?.length ? { ...candidate, safe: false, refusals } : candidate);
    }
    return { commit: commit.hash, candidates: query.explained ? await this.withSteps(candidates, type) : candidates };
  }

  /** Asks the gate about the app, or about every app, as if it had taken the update. */
  private async strictGateFor(query: UpdateQuery, { deployed, descriptor }: DeployedType): Promise<StrictGate> {
    const situation = await this.gate.situationOf(query.environment, typeKeyOf(descriptor.messageType));
    const updating = deployed.filter(({ appName }) => appName === (query.appName ?? appName));
    const applicants = successorsOf(updating, situation);
    return async (candidate, comparisons) => {
      const refusals = [];
      for (const applicant of applicants) {
        await takeTurn(CallerKey.task(descriptor.messageType));
        const question = { applicant, situation, comparisons };
        refusals.push(refusalsWith(candidate, applicant.own ?? [], question, { strict: true }));
      }
      return byCode(refusals.flat());
    };
  }

  private async withSteps(candidates: Candidate[], type: DeployedType): Promise<Candidate[]> {
    const isStuck = ({ rollout, problem }: Candidate): boolean => rollout === 'not-in-place' && !problem;
    if (!candidates.some(isStuck)) return candidates;
    const graph = await versionGraphOf(type, this.gate.newComparisons());
    const byTopic = [...graph.usersByTopic.values()].map((users) => reachableBy(graph, users));
    const reachable = graph.versions.filter((_, number) => byTopic.every((reached) => reached.has(number)));
    return candidates.map((candidate) => {
      const hasSteps = isStuck(candidate) && reachable.some(({ version }) => version === candidate.version);
      return hasSteps ? { ...candidate, rollout: 'in-steps' } : candidate;
    });
  }
}
