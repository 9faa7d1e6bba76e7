import { z } from 'zod';
import { EXIT, Failure, usage } from '../failure.js';
import { notWaypost, pathOf, type Client } from '../http/client.js';
import { parseJson, readText } from '../http/request.js';
import { output } from '../output.js';
import { isOfBuild, readBuiltContracts } from './built-contracts.js';
import { readContracts } from './contracts-file.js';
import {
  alternatives,
  conflicts,
  remarks,
  tellAlternatives,
  tellRemarks,
  tellRepairs,
  tellVerdict,
  verdict,
  type Alternatives,
} from './verdicts.js';

export interface Deployment {
  appName: string;
  appVersion: string;
  environment: string;
}

export interface GateOptions {
  strict?: boolean;
  baseline?: boolean;
  reserve?: boolean;
}

const JSON_BODY = { 'content-type': 'application/json' };

const plan = z.union([
  z.looseObject({ order: z.array(z.object({ appName: z.string(), appVersion: z.string() })), warnings: remarks }),
  z.looseObject({
    order: z.undefined().optional(),
    message: z.string(),
    incompatibilities: conflicts,
    warnings: remarks,
  }),
]);
const cancellation = z.object({ cancelled: z.boolean() });

const pathTo = ({ appName, appVersion, environment }: Deployment): string => pathOf(appName, appVersion, environment);
const rulesOf = ({ strict, baseline }: GateOptions): Record<string, string | undefined> => ({
  strict: strict ? 'true' : undefined,
  baseline: baseline ? 'true' : undefined,
});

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

export async function cancelReservation(client: Client, deployment: Deployment, started: boolean): Promise<void> {
  const call = { method: 'DELETE', query: { started: started ? undefined : 'false' } };
  const { cancelled } = await client.retrying(async () => {
    const { url, response } = await client.open(`/api/deployments${pathTo(deployment)}/reservation`, call);
    // An earlier release of the service answers with no body.
    const answer = parseJson((await readText(url, response)) || '{"cancelled": true}', cancellation);
    if (!answer) throw notWaypost(url);
    return answer;
  });
  const name = `${deployment.appName} ${deployment.appVersion} in ${deployment.environment.toUpperCase()}`;
  const backlog = started ? ' Any messages that it wrote count as backlog.' : '';
  const text = cancelled
    ? `Cancelled the reservation of ${name}.${backlog}`
    : `There was no reservation of ${name} to cancel.`;
  output.result({ ...deployment, cancelled }, text);
}

/** `adviser` is asked after a no, for the versions that would fit. */
export async function canIDeploy(
  { client, adviser }: Record<'client' | 'adviser', Client>,
  deployment: Deployment,
  options: GateOptions,
): Promise<void> {
  const call = { query: rulesOf(options), also: [412] };
  const answer = await (options.reserve
    ? client.get(`/api/deployments${pathTo(deployment)}/reservation`, { ...call, method: 'PUT' }, verdict)
    : client.get(`/api/deployments/compatibility${pathTo(deployment)}`, call, verdict));
  if (options.strict && !answer.warnings) throw usage('The service is of a release that has no strict check.');
  if (answer.compatible) {
    output.result(answer, [...tellVerdict(answer), ...(options.reserve ? ['It is reserved.'] : [])].join('\n'));
    return;
  }
  const fitting = await alternativesOf(adviser, deployment, options);
  output.result(
    { ...answer, alternatives: fitting },
    [...tellVerdict(answer), ...tellAlternatives(fitting)].join('\n'),
  );
  process.exitCode = EXIT.no;
}

/** They come from the registry, and the no stands whether or not that can be read. */
async function alternativesOf(
  client: Client,
  deployment: Deployment,
  options: GateOptions,
): Promise<Alternatives | undefined> {
  const path = `/api/deployments/compatibility${pathTo(deployment)}/alternatives`;
  try {
    return (await client.get(path, { query: rulesOf(options) }, z.object({ alternatives }))).alternatives;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    output.notice(`It is not known which versions would fit: ${error.message}`);
    return undefined;
  }
}

export async function waive(client: Client, deployment: Deployment, reason: string): Promise<void> {
  const call = { method: 'PUT', headers: JSON_BODY, body: JSON.stringify({ reason }) };
  const answer = await client.get(`/api/waivers${pathTo(deployment)}`, call, verdict);
  const nothing = answer.waived?.length ? [] : ['The check finds nothing now, so the waiver covers nothing.'];
  output.result(answer, [...tellVerdict(answer), ...nothing].join('\n'));
}

export async function planRelease(
  client: Client,
  environment: string,
  versions: string[],
  options: GateOptions,
): Promise<void> {
  const apps = versions.map((given) => {
    const [, appName, appVersion] = /^(.+)@([^@]+)$/.exec(given) ?? [];
    if (!appName) throw usage(`${given} must have the form <app>@<version>.`);
    return { appName, appVersion };
  });
  const query = rulesOf(options);
  const call = { method: 'POST', query, headers: JSON_BODY, body: JSON.stringify({ apps }), also: [412] };
  const answer = await client.get(`/api/deployments/plans${pathOf(environment)}`, call, plan);
  const steps = answer.order
    ? answer.order.map(({ appName, appVersion }, index) => `${index + 1}. ${appName} ${appVersion}`)
    : [answer.message, ...tellRepairs(answer.incompatibilities)];
  output.result(answer, [...steps, ...tellRemarks('Warning', answer.warnings)].join('\n'));
  if (!answer.order) process.exitCode = EXIT.no;
}
