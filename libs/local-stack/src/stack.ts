import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { refuseIfRunning, writeAccess, type LocalAccess } from './access.js';
import { scratchFolder } from './clean-up.js';
import { evidenceKeyIn } from './evidence-key.js';
import { createExampleRegistry, EXAMPLE_INDEX_TYPES, seedLandscape } from './example-data.js';
import { startIssuer } from './issuer.js';
import { LaunchError } from './launch-error.js';
import { freePort, isFree, LOOPBACK } from './ports.js';
import { createDatabase, startPostgres } from './postgres.js';
import type { Program } from './program.js';
import { LocalService } from './service.js';
import { OWN_CLIENTS, partnerClaims, SYSTEM_NAME } from './token.js';

const PARTS = [
  'message-exchange',
  'contract-service',
  'search-item-host',
  "the gateway's issuer",
  "the system's own issuer",
];
/** These differ between the services. Every other `SVC_` variable is passed on to them. */
const OWN_SETTING = /^SVC_(CONFIG_FILE|DATASOURCE_URL|DATA_DIR|SERVER_HOST|SERVER_PORT)$/;

export interface Stack {
  exchange: LocalService & { databaseUrl: string };
  contracts: LocalService;
  searchItems: LocalService;
  programs: Program[];
  access: LocalAccess;
  registryUrl: string;
}

/** With `lasting`, data stays in its folder, and the parts take five ports in a row from `firstPort`. Without, all is thrown away. */
export async function startStack(
  lasting?: { folder: string; firstPort?: number },
  exchangeSettings: Record<string, unknown> = {},
): Promise<Stack> {
  if (lasting) await refuseIfRunning(lasting.folder);
  const ports = await Promise.all(
    PARTS.map(async (part, index) => (lasting?.firstPort ? claim(lasting.firstPort + index, part) : freePort())),
  );
  const folder = lasting?.folder ?? scratchFolder();
  mkdirSync(join(folder, 'logs'), { recursive: true });
  const registryUrl = pathToFileURL(join(folder, 'registry')).href;
  createExampleRegistry(join(folder, 'registry'));

  const [gatewayUrl = '', ownIssuerUrl = ''] = ports.slice(3).map((port) => `http://${LOOPBACK}:${port}`);
  const access = writeAccess(folder, { gatewayUrl, ownIssuerUrl });
  const { secret, signingKeys } = access;
  await startIssuer({ url: gatewayUrl, key: signingKeys.gateway, secret, claimsFor: partnerClaims });
  const page = { clientId: 'console', url: `http://${LOOPBACK}:${ports[0] ?? ''}/console`, account: 'operator' };
  await startIssuer({ url: ownIssuerUrl, key: signingKeys.own, secret, claimsFor: (id) => OWN_CLIENTS.get(id), page });

  const given = process.env.SVC_DATASOURCE_URL;
  const postgres = given?.trim()
    ? undefined
    : await startPostgres(lasting && join(folder, 'postgres'), join(folder, 'logs/postgres.log'));
  const server = postgres?.url ?? given ?? '';
  const passedOn = Object.entries(process.env).filter(
    ([name]) => lasting && name.startsWith('SVC_') && !OWN_SETTING.test(name),
  );
  const prepare = async (
    app: string,
    settings: Record<string, unknown>,
  ): Promise<LocalService & { databaseUrl: string }> => {
    const url = await createDatabase(server, lasting && `waypost_${app.replaceAll('-', '_')}`);
    const options = {
      folder,
      port: ports[PARTS.indexOf(app)],
      logFile: join(folder, 'logs', `${app}.log`),
      environment: Object.fromEntries(passedOn),
    };
    const all = { ...settings, 'datasource.url': url, 'data-dir': join(folder, app) };
    return Object.assign(await LocalService.prepare(app, all, options), { databaseUrl: url });
  };

  const issuers = {
    systemName: SYSTEM_NAME,
    authorizationServer: { issuer: ownIssuerUrl },
    b2bGateway: { issuer: gatewayUrl },
  };
  const user = (username: string): object[] => [{ username, password: secret }];
  const exchange = await prepare('message-exchange', {
    'security.oauth2.resourceserver': issuers,
    'messageexchange.console.client-id': page.clientId,
    'messageexchange.evidence.key-file': evidenceKeyIn(folder),
    'messageexchange.api.media-types': [
      'application/xml',
      'application/json',
      'application/pdf',
      'text/csv',
      'application/octet-stream',
    ],
    ...exchangeSettings,
  });
  const contracts = await prepare('contract-service', {
    'messagecontract.users': {
      readUsers: user('reader'),
      uploadContractUsers: user('uploader'),
      writeUsers: user('writer'),
    },
    'messagecontract.registry.allowed-urls': [registryUrl],
  });
  const searchItems = await prepare('search-item-host', {
    'security.oauth2.resourceserver': issuers,
    'searchitem.index-types': EXAMPLE_INDEX_TYPES,
  });
  await Promise.all([exchange.start(), contracts.start(), searchItems.start()]);
  await seedLandscape(contracts.url, `Basic ${btoa(`uploader:${secret}`)}`, registryUrl);
  const programs = [
    exchange.program,
    contracts.program,
    searchItems.program,
    ...(postgres ? [postgres.program()] : []),
  ];
  return { exchange, contracts, searchItems, programs, access, registryUrl };
}

async function claim(port: number, part: string): Promise<number> {
  if (await isFree(port)) return port;
  throw new LaunchError(
    `Port ${port}, for ${part}, is taken. Stop what uses it, or move all five ports with --port, as in: npm start -- --port ${await freePort()}`,
  );
}
