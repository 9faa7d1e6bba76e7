import { randomUUID } from 'node:crypto';
import { get } from 'node:http';
import { finished } from 'node:stream/promises';
import { eventFiles, LocalService, newDatabase, scratchFolder, send, sql, TestRegistry } from '@waypost/testing';
import { hashSync } from 'bcryptjs';
import { expectStatus, type Plan } from '../measure.js';
import { clients, compare, reportPeak, type Scenario } from './scenario.js';

const [VERSIONS, FIELDS, TOPICS, APPS] = [30, 2000, 50, 10_000];
const headersOf = (password: string): { authorization: string } => ({
  authorization: `Basic ${btoa(`bench:${password}`)}`,
});
const headers = headersOf('bench');

async function startWithContracts(): Promise<LocalService> {
  const fields = (count: number): string => Array.from({ length: count }, (_, n) => `string? f${n} = null;`).join(' ');
  const versions = Array.from({ length: VERSIONS }, (_, n): [string, string] => [`1.${n}.0`, fields(FIELDS + n)]);
  const registry = new TestRegistry(scratchFolder(), eventFiles('WideEvent', Object.fromEntries(versions)));
  const databaseUrl = await newDatabase();
  const service = await LocalService.start('contract-service', {
    'datasource.url': databaseUrl,
    'messagecontract.users.write-users': [{ username: 'bench', password: hashSync('bench', 10) }],
    'messagecontract.registry.allowed-urls': [registry.url],
  });
  const contracts = Array.from({ length: TOPICS }, (_, n) => {
    return {
      messageType: 'WideEvent',
      messageTypeVersion: '1.0.0',
      topic: `t${n}`,
      role: 'PRODUCER',
      registryUrl: registry.url,
    };
  });
  const body = JSON.stringify({ contracts });
  expectStatus(await send(`${service.url}/api/contracts/app/1`, { method: 'PUT', headers, body }), 201);
  await send(`${service.url}/api/deployments/app/1/PROD`, { method: 'PUT', headers });
  await sql(
    databaseUrl,
    `INSERT INTO upload (app_name, app_version, uploaded_at) SELECT 'app' || n, '1', now() FROM generate_series(2, ${APPS}) n;
     INSERT INTO contract SELECT copy.* FROM contract c, generate_series(2, ${APPS}) n,
       jsonb_populate_record(c, jsonb_build_object('app_name', 'app' || n)) copy;
     ANALYZE`,
  );
  return service;
}

export async function contractNeighbours(plan: Plan): Promise<void> {
  const service = await startWithContracts();
  const probe = { url: `${service.url}/api/deployments`, headers };
  // The answer is not kept, since this process would stall on it.
  const drain = (path: string): Promise<void> =>
    new Promise((resolve) => get(service.url + path, { headers }, (response) => resolve(finished(response.resume()))));
  const scenarios: Omit<Scenario, 'probe'>[] = [
    {
      abuse: 'thirty clients with wrong passwords',
      abusive: clients(30, 1000, () => send(`${service.url}/api/deployments`, { headers: headersOf(randomUUID()) })),
      benign: clients(30, 1000, () => send(probe.url, { headers })),
    },
    {
      abuse: 'four lists of 500,000 contracts',
      abusive: clients(4, 1000, () => drain('/api/contracts')),
      benign: clients(4, 1000, () => drain('/api/contracts?appName=app')),
    },
    {
      abuse: `the console on ${VERSIONS} versions of ${FIELDS} fields`,
      abusive: clients(1, 1000, () => drain('/console/data/message-types/WideEvent?environment=PROD')),
      benign: clients(1, 1000, () => drain('/console/data/environments/PROD')),
    },
  ];
  expectStatus(await send(`${service.url}/console/data/message-types/WideEvent?environment=PROD`, { headers }), 200);
  for (const scenario of scenarios) await compare({ ...scenario, probe }, plan);
  reportPeak('the contract service', service, 1024);
}
