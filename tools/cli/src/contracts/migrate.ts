import { z } from 'zod';
import { EXIT } from '../failure.js';
import { pathOf, type Client } from '../http/client.js';
import { output, table } from '../output.js';
import { conflicts, tellRepairs } from './verdicts.js';

export interface MigrateOptions {
  to: string;
  environment: string;
}

const step = z.looseObject({
  appName: z.string(),
  role: z.string(),
  topic: z.string(),
  messageTypeVersion: z.string(),
});
const migration = z.union([
  z.looseObject({ steps: z.array(step), shortest: z.boolean() }),
  z.looseObject({ steps: z.undefined().optional(), message: z.string(), incompatibilities: conflicts }),
]);

export async function migrate(client: Client, messageType: string, { to, environment }: MigrateOptions): Promise<void> {
  const call = { query: { to, env: environment }, also: [412] };
  const answer = await client.get(`/api/migrations${pathOf(messageType)}`, call, migration);
  if (!answer.steps) {
    output.result(answer, [`No. ${answer.message}`, ...tellRepairs(answer.incompatibilities)].join('\n'));
    process.exitCode = EXIT.no;
    return;
  }
  const rows = answer.steps.map((one, index) => [
    `${index + 1}`,
    one.appName,
    one.role,
    one.topic,
    one.messageTypeVersion,
  ]);
  const doubt = answer.shortest ? '' : '\nThe search reached its limit, so fewer steps might do.';
  const done = `Every user of ${messageType} in ${environment.toUpperCase()} is on ${to} already.`;
  output.result(answer, rows.length > 0 ? table([['STEP', 'APP', 'ROLE', 'TOPIC', 'TAKES'], ...rows]) + doubt : done);
}
