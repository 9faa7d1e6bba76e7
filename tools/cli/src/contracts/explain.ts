import { z } from 'zod';
import { pathOf, type Client } from '../http/client.js';
import { output, table } from '../output.js';
import { remarks, tellRemarks } from './verdicts.js';

export interface ExplainOptions {
  current: string;
  app?: string;
  environment: string;
  strict?: boolean;
}

const blocker = z.looseObject({
  appName: z.string(),
  appVersion: z.string(),
  role: z.string(),
  topic: z.string(),
  location: z.string(),
  part: z.string().optional(),
  incompatibilityType: z.string(),
  message: z.string(),
});
const candidate = z.looseObject({
  version: z.string(),
  safe: z.boolean(),
  rollout: z.string(),
  blockers: z.array(blocker),
  omittedBlockers: z.number().optional(),
  refusals: remarks.optional(),
  problem: z.string().optional(),
});
const explanation = z.looseObject({
  reason: z.string().optional(),
  detail: z.string().optional(),
  candidates: z.array(candidate),
  notices: remarks.optional(),
});

export async function explain(
  client: Client,
  type: string,
  { current, app, environment, strict }: ExplainOptions,
): Promise<void> {
  // The group only tells types of several systems apart, and this one names no system.
  const coordinate = type === '' || type.includes(':') ? type : `any:${type}`;
  const query = { currentValue: current, appName: app, environment, strict: strict ? 'true' : undefined };
  const answer = await client.get(
    `/api/depupdate/message-types${pathOf(coordinate)}/explanation`,
    { query },
    explanation,
  );
  output.result(answer, [describe(answer, current), ...tellRemarks('Notice', answer.notices)].join('\n'));
}

function describe({ reason, detail = '', candidates }: z.output<typeof explanation>, current: string): string {
  if (reason) return `Nothing can be proved safe. ${detail} (${reason})`;
  if (candidates.length === 0) return `There is no version newer than ${current}.`;
  const rows = candidates.flatMap(({ version, safe, rollout, blockers, omittedBlockers, refusals = [] }) => {
    const causes = blockers.map((by) => [
      `${by.appName} ${by.appVersion}, ${by.role.toLowerCase()} on ${by.topic}`,
      by.part === 'key' ? `${by.location} (key)` : by.location,
      by.incompatibilityType,
    ]);
    causes.push(...refusals.map(({ code }) => ['the strict gate', '', code]));
    const [first = [], ...more] = omittedBlockers ? [...causes, [`and ${omittedBlockers} more`]] : causes;
    return [[version, safe ? 'yes' : 'no', rollout, ...first], ...more.map((cause) => ['', '', '', ...cause])];
  });
  const problems = candidates.flatMap(({ problem }) => (problem ? ['', problem] : []));
  const messages = new Set(
    candidates.flatMap(({ blockers, refusals = [] }) => [...blockers, ...refusals].map(({ message }) => message)),
  );
  const details = messages.size > 0 ? ['', ...messages] : [];
  const hasSteps = candidates.some(({ rollout }) => rollout === 'in-steps');
  return [
    table([['VERSION', 'SAFE', 'ROLLOUT', 'BLOCKED BY', 'FIELD', 'CAUSE'], ...rows]),
    ...details,
    ...problems,
    ...(hasSteps ? ['', 'waypost migrate <type> --to <version> lists the steps to a version that is in-steps.'] : []),
  ].join('\n');
}
