import { z } from 'zod';
import { EXIT, usage } from '../failure.js';
import { pathOf, type Client } from '../http/client.js';
import { output } from '../output.js';
import { isOfBuild, readBuiltContracts } from './built-contracts.js';
import { readContracts } from './contracts-file.js';

export interface Deployment {
  appName: string;
  appVersion: string;
  environment: string;
}

export interface GateOptions {
  strict?: boolean;
  reserve?: boolean;
}

const JSON_BODY = { 'content-type': 'application/json' };

const warnings = z.array(z.looseObject({ code: z.string(), message: z.string() }));
const verdict = z.looseObject({ compatible: z.boolean(), message: z.string(), warnings: warnings.optional() });
const plan = z.union([
  z.looseObject({ order: z.array(z.object({ appName: z.string(), appVersion: z.string() })), warnings }),
  z.looseObject({ order: z.undefined().optional(), message: z.string(), warnings }),
]);

const pathTo = ({ appName, appVersion, environment }: Deployment): string => pathOf(appName, appVersion, environment);
const tell = (given: z.output<typeof warnings> = []): string[] =>
  given.map(({ code, message }) => `Warning ${code}: ${message}`);

export async function uploadContracts(
  client: Client,
  [appName, appVersion]: [string, string],
  paths: string[],
  transactionId?: string,
): Promise<void> {
  const contracts = paths.flatMap((path) =>
    isOfBuild(path) ? readBuiltContracts(path, appName) : readContracts(path),
  );
  const call = { query: { transactionId }, headers: JSON_BODY, body: JSON.stringify({ contracts }) };
  await client.put(`/api/contracts${pathOf(appName, appVersion)}`, call);
  output.result(
    { appName, appVersion, contracts: contracts.length },
    `Uploaded ${contracts.length} contract(s) of ${appName} ${appVersion}.`,
  );
}

export async function recordDeployment(client: Client, deployment: Deployment): Promise<void> {
  const { appName, appVersion, environment } = deployment;
  await client.put(`/api/deployments${pathTo(deployment)}`, {});
  output.result(deployment, `Recorded ${appName} ${appVersion} as deployed in ${environment.toUpperCase()}.`);
}

export async function recordUndeployment(client: Client, appName: string, environment: string): Promise<void> {
  await client.delete(`/api/deployments${pathOf(appName, environment)}`);
  output.result({ appName, environment }, `${appName} does not count as deployed in ${environment.toUpperCase()}.`);
}

export async function cancelReservation(client: Client, deployment: Deployment): Promise<void> {
  const { appName, appVersion, environment } = deployment;
  await client.delete(`/api/deployments${pathTo(deployment)}/reservation`);
  output.result(deployment, `${appName} ${appVersion} is not reserved in ${environment.toUpperCase()}.`);
}

export async function canIDeploy(client: Client, deployment: Deployment, options: GateOptions): Promise<void> {
  const call = { query: { strict: options.strict ? 'true' : undefined }, also: [412] };
  const answer = await (options.reserve
    ? client.get(`/api/deployments${pathTo(deployment)}/reservation`, { ...call, method: 'PUT' }, verdict)
    : client.get(`/api/deployments/compatibility${pathTo(deployment)}`, call, verdict));
  if (options.strict && !answer.warnings) throw usage('The service is of a release that has no strict check.');
  const reserved = options.reserve && answer.compatible ? ['It is reserved.'] : [];
  const lines = [`${answer.compatible ? 'Yes' : 'No'}. ${answer.message}`, ...tell(answer.warnings), ...reserved];
  output.result(answer, lines.join('\n'));
  if (!answer.compatible) process.exitCode = EXIT.no;
}

export async function planRelease(
  client: Client,
  environment: string,
  versions: string[],
  { strict }: GateOptions,
): Promise<void> {
  const apps = versions.map((given) => {
    const [, appName, appVersion] = /^(.+)@([^@]+)$/.exec(given) ?? [];
    if (!appName) throw usage(`${given} must have the form <app>@<version>.`);
    return { appName, appVersion };
  });
  const query = { strict: strict ? 'true' : undefined };
  const call = { method: 'POST', query, headers: JSON_BODY, body: JSON.stringify({ apps }), also: [412] };
  const answer = await client.get(`/api/deployments/plans${pathOf(environment)}`, call, plan);
  const steps = answer.order
    ? answer.order.map(({ appName, appVersion }, index) => `${index + 1}. ${appName} ${appVersion}`)
    : [answer.message];
  output.result(answer, [...steps, ...tell(answer.warnings)].join('\n'));
  if (!answer.order) process.exitCode = EXIT.no;
}
