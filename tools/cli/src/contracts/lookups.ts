import { z } from 'zod';
import type { Client } from '../http/client.js';
import { output, table } from '../output.js';

export interface HistoryOptions {
  app?: string;
  environment?: string;
  limit: number;
}

export interface UseOptions {
  environment?: string;
  topic?: string;
  role?: string;
}

const entry = z.looseObject({
  at: z.string(),
  action: z.string(),
  appName: z.string(),
  appVersion: z.string().optional(),
  environment: z.string().optional(),
  user: z.string().optional(),
  reason: z.string().optional(),
  started: z.boolean().optional(),
  contract: z
    .looseObject({ messageType: z.string(), messageTypeVersion: z.string(), topic: z.string(), role: z.string() })
    .optional(),
});
const historyPage = z.object({ entries: z.array(entry), next: z.string().optional() });

const contract = z.looseObject({
  appName: z.string(),
  appVersion: z.string(),
  messageType: z.string(),
  messageTypeVersion: z.string(),
  topic: z.string(),
  role: z.enum(['CONSUMER', 'PRODUCER']),
});
export type ListedContract = z.output<typeof contract>;

export async function history(client: Client, { app, environment, limit }: HistoryOptions): Promise<void> {
  const entries: z.output<typeof entry>[] = [];
  for (let after: string | undefined; entries.length < limit;) {
    const query = { appName: app, env: environment, size: String(limit - entries.length), after };
    const page = await client.get('/api/history', { query }, historyPage);
    entries.push(...page.entries);
    if (!(after = page.next)) break;
  }
  const rows = entries.map(({ at, action, appName, appVersion = '', environment = '', user = '', ...more }) => {
    return [at, action, appName, appVersion, environment, user, detailsOf(more)];
  });
  const text = table([['TIME', 'ACTION', 'APP', 'VERSION', 'ENVIRONMENT', 'USER', 'DETAILS'], ...rows]);
  output.result({ entries }, rows.length > 0 ? text : 'Nothing is recorded.');
}

function detailsOf({
  contract,
  started,
  reason = '',
}: Pick<z.output<typeof entry>, 'contract' | 'started' | 'reason'>): string {
  if (!contract) return started === false ? 'not started' : reason;
  return `${contract.role.toLowerCase()} of ${contract.messageType} ${contract.messageTypeVersion} on ${contract.topic}`;
}

export function contractsOf(client: Client, messageType: string, options: UseOptions): Promise<ListedContract[]> {
  const { environment: env, topic, role } = options;
  return client.get('/api/contracts', { query: { messageType, env, topic, role } }, z.array(contract));
}

export async function whoUses(client: Client, messageType: string, options: UseOptions): Promise<void> {
  const contracts = await contractsOf(client, messageType, options);
  const rows = contracts.map((one) => [one.appName, one.appVersion, one.role, one.topic, one.messageTypeVersion]);
  const text = table([['APP', 'VERSION', 'ROLE', 'TOPIC', 'USES'], ...rows]);
  const place = options.environment ? ` in ${options.environment.toUpperCase()}` : '';
  output.result({ contracts }, rows.length > 0 ? text : `No contract${place} names ${messageType}.`);
}
