import { z } from 'zod';
import { pathOf, type Client } from '../http/client.js';
import { output, table } from '../output.js';

export interface ExplainOptions {
  current: string;
  app?: string;
  environment: string;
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
  problem: z.string().optional(),
});
const explanation = z.looseObject({
  reason: z.string().optional(),
  detail: z.string().optional(),
  candidates: z.array(candidate),
});

export async function explain(
  client: Client,
  coordinate: string,
  { current, app, environment }: ExplainOptions,
): Promise<void> {
  const query = { currentValue: current, appName: app, environment };
  const answer = await client.get(
    `/api/depupdate/message-types${pathOf(coordinate)}/explanation`,
    { query },
    explanation,
  );
  output.result(answer, describe(answer, current));
}

function describe({ reason, detail = '', candidates }: z.output<typeof explanation>, current: string): string {
  if (reason) return `Nothing can be proved safe. ${detail} (${reason})`;
  if (candidates.length === 0) return `There is no version newer than ${current}.`;
  const rows = candidates.flatMap(({ version, safe, rollout, blockers, omittedBlockers }) => {
    const causes = blockers.map((by) => [
      `${by.appName} ${by.appVersion}, ${by.role.toLowerCase()} on ${by.topic}`,
      by.part === 'key' ? `${by.location} (key)` : by.location,
      by.incompatibilityType,
    ]);
    const [first = [], ...more] = omittedBlockers ? [...causes, [`and ${omittedBlockers} more`]] : causes;
    return [[version, safe ? 'yes' : 'no', rollout, ...first], ...more.map((cause) => ['', '', '', ...cause])];
  });
  const problems = candidates.flatMap(({ problem }) => (problem ? ['', problem] : []));
  const messages = new Set(candidates.flatMap(({ blockers }) => blockers.map(({ message }) => message)));
  const details = messages.size > 0 ? ['', ...messages] : [];
  return [
    table([['VERSION', 'SAFE', 'ROLLOUT', 'BLOCKED BY', 'FIELD', 'CAUSE'], ...rows]),
    ...details,
    ...problems,
  ].join('\n');
}
