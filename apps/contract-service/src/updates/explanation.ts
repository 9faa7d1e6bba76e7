import { z } from 'zod';
import { byCode } from '../gate/conflicts.js';
import { interaction } from '../gate/interaction.js';
import { finding, incompatibility, notices } from '../gate/verdict.js';
import { UPDATE_ROLLOUTS, type Candidate } from './candidates.js';
import type { Evaluation } from './updates.service.js';

const MAX_BLOCKERS = 1000;

const blocker = interaction
  .pick({ appName: true, appVersion: true, topic: true, role: true })
  .extend(incompatibility.shape);

const candidate = z.object({
  version: z.string(),
  safe: z.boolean(),
  rollout: z.enum(UPDATE_ROLLOUTS).describe('Who has to move first, judged by all that is deployed.'),
  blockers: z.array(blocker),
  omittedBlockers: z.int().optional().describe(`How many more there are beyond the first ${MAX_BLOCKERS}.`),
  notices,
  refusals: z.array(finding).optional().describe('Why the strict gate would refuse it, though it fits.'),
  problem: z.string().optional().describe('Why its schema cannot be read.'),
});

export const explanation = z.object({
  reason: z.string().optional().describe('Why nothing can be proved.'),
  detail: z.string().optional().describe('The reason in words.'),
  commit: z.string().optional().describe('The commit of the registry that was read.'),
  candidates: z.array(candidate),
  notices: notices.describe('Those of the candidates, and those about topics. A notice never blocks.'),
});
export type Explanation = z.output<typeof explanation>;

export function explain({ reason, detail, commit, candidates, similarTopics }: Evaluation): Explanation {
  const all = byCode([...similarTopics, ...candidates.flatMap((one) => one.notices)]);
  return { reason, detail, commit, candidates: candidates.map(explainCandidate), notices: all };
}

function explainCandidate({ conflicts, ...verdict }: Candidate): z.output<typeof candidate> {
  const blockers = conflicts.flatMap(({ contract: { appName, appVersion, topic, role }, incompatibilities }) => {
    return incompatibilities.map((found) => ({ appName, appVersion, topic, role, ...found }));
  });
  const omittedBlockers = blockers.length > MAX_BLOCKERS ? blockers.length - MAX_BLOCKERS : undefined;
  return { ...verdict, blockers: blockers.slice(0, MAX_BLOCKERS), omittedBlockers };
}
