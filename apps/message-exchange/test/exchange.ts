import { createHash, generateKeyPairSync, randomUUID } from 'node:crypto';
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { begin, LocalService, migratedDatabase, scratchFolder, send, TestIssuer } from '@waypost/testing';

export const V4 = '/api/partner/v4/messages';
export const V3 = '/api/partner/v3/messages';
export const INTERNAL = '/api/internal/v3/messages';
export const XML = 'application/xml';
export const BINARY = 'application/octet-stream';
export const UPLOAD = 'depot_@b2bmessagein_#write';
export const COLLECT = 'depot_@b2bmessagein_#read';
export const PUBLISH = 'depot_@b2bmessageout_#write';
export const POLL = 'depot_@b2bmessageout_#read';
export const [WATCH, OPERATE] = ['depot_@b2boperations_#read', 'depot_@b2boperations_#write'];

export const [gateway, ownIssuer] = await Promise.all([TestIssuer.start(), TestIssuer.start()]);

const SECURITY = {
  'security.oauth2.resourceserver.system-name': 'depot',
  'security.oauth2.resourceserver.b2b-gateway.issuer': gateway.url,
  'security.oauth2.resourceserver.authorization-server.issuer': ownIssuer.url,
};

/** Settings have dotted names, and those that start with a dot are under `messageexchange`. */
export async function prepareExchange(settings = {}, options = {}) {
  const all = {
    ...SECURITY,
    '.api.media-types': [XML, BINARY, 'text/html'],
    ...settings,
    'datasource.url': settings['datasource.url'] ?? (await migratedDatabase('message-exchange', SECURITY)),
  };
  const named = Object.entries(all).map(([name, value]) => [name.replace(/^\./, 'messageexchange.'), value]);
  const service = await LocalService.prepare('message-exchange', Object.fromEntries(named), options);
  return Object.assign(service, {
    databaseUrl: all['datasource.url'],
    /** What another replica needs. */
    shared: { 'datasource.url': all['datasource.url'], 'data-dir': service.dataDir },
  });
}

export async function startExchange(settings = {}, options = {}) {
  return (await prepareExchange(settings, options)).start();
}

/** The one line with which an exchange refuses to start. */
export async function refusal(settings, options = {}) {
  const program = (await prepareExchange(settings, options)).launch();
  expect(await program.ended).toBe(1);
  expect(program.output).toMatch(/^message-exchange cannot start: .*\n$/);
  return program.output;
}

/** Both sides of one partner's traffic. The last argument of each call overrides its headers, query or base path. */
export function partnerOf(exchange, bpId = randomUUID(), applicationClaims = {}) {
  const partner = { authorization: gateway.bearer({ bproles: { [bpId]: [UPLOAD, POLL] } }), 'bp-id': asHeader(bpId) };
  const application = {
    authorization: ownIssuer.bearer({ userroles: [PUBLISH, COLLECT, UPLOAD], ...applicationClaims }),
  };
  const described = { 'message-type': 'order', 'content-type': XML };
  const target = (method, base, path, headers, given, query = {}) => [
    `${exchange.url}${given.base ?? base}${path}`,
    { method, ...given, query: { ...query, ...given.query }, headers: { ...headers, ...given.headers } },
  ];
  const upload = (id, given) => target('PUT', V4, `/${id}`, { ...partner, ...described }, given);
  const download = (id, given) => target('GET', V4, `/${id}`, { ...partner, accept: '*/*' }, given);
  const publisher = { ...application, ...described, 'bp-id': partner['bp-id'] };
  const operator = {
    authorization: ownIssuer.bearer({
      sub: 'operator',
      preferred_username: 'Support desk',
      userroles: [WATCH, OPERATE],
    }),
  };
  const json = (body) => (typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body));
  /** A route below `/api/internal/v3`, as an operator. */
  const operate = (method, path, given = {}) =>
    send(...target(method, '/api/internal/v3', path, operator, { ...given, body: json(given.body) }));
  const own = encodeURIComponent(bpId);
  const status = (id, given) => operate('GET', `/outbound/${own}/${id}`, given);
  return {
    bpId,
    application,
    /** Any route below `/api/partner/v4`. */
    ask: (method, path, given = {}) => send(...target(method, '/api/partner/v4', path, partner, given)),
    beginAsking: (method, path, given = {}) => begin(...target(method, '/api/partner/v4', path, partner, given)),
    operate,
    status,
    statusOf: async (id) => (await status(id)).json.status,
    inboundStatus: (id, given) => operate('GET', `/inbound/${id}`, given),
    withdraw: (id, given) => operate('POST', `/outbound/${own}/${id}/withdrawal`, given),
    erase: (direction, id) => operate('DELETE', direction === 'inbound' ? `/inbound/${id}` : `/outbound/${own}/${id}`),
    search: (direction, query) => operate('GET', `/${direction}`, { query }),
    changes: (direction, query, headers) =>
      operate('GET', '/status-changes', { query: { direction, bpId, ...query }, headers }),
    describe: () => operate('GET', `/partners/${own}`),
    configure: (body) => operate('PUT', `/partners/${own}`, { body }),
    sent: (path, given = {}) => send(...target('GET', '/api/partner/v4/sent', path, partner, given)),
    answer: (id, body, given = {}) =>
      send(...target('PUT', V4, `/${id}/receipt`, partner, { body: json(body), ...given })),
    answerUpload: (id, body) => send(...target('PUT', INTERNAL, `/${id}/receipt`, application, { body: json(body) })),
    upload: (id, body, given = {}) => send(...upload(id, { body, ...given })),
    beginUpload: (id, given = {}) => begin(...upload(id, given)),
    poll: (given = {}) => send(...target('GET', V4, '', partner, given)),
    download: (id, given = {}) => send(...download(id, given)),
    beginDownload: (id, given = {}) => begin(...download(id, given)),
    next: (id, given = {}) => send(...download(`${id}/next`, given)),
    publish: (id, body, given = {}) =>
      send(...target('PUT', INTERNAL, `/${id}`, publisher, { body, ...given }, { topicName: 'news' })),
    collect: (id, given = {}) => send(...target('GET', INTERNAL, `/${id}`, { ...application, accept: '*/*' }, given)),
    feed: (given = {}) => send(...target('GET', INTERNAL, '', application, given, { bpId })),
    rescan: (id, given = {}) => send(...target('POST', INTERNAL, `/${id}/scan`, application, given)),
  };
}

export const asHeader = (text) => Buffer.from(text).toString('latin1');
export const newIds = (count) => Array.from({ length: count }, () => randomUUID());
export const idsIn = (answer) => answer.json.messages.map(({ messageId }) => messageId);
export const sha256 = (bytes, encoding = 'hex') => createHash('sha256').update(bytes).digest(encoding);
export const outcome = (answer) => [answer.status, answer.json?.code].filter(Boolean).join(' ');

export function payloadFiles({ dataDir }) {
  const folder = join(dataDir, 'payloads');
  const entries = existsSync(folder) ? readdirSync(folder, { recursive: true, withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
}

export async function metric(exchange, name) {
  const line = (await send(`${exchange.url}/metrics`)).text.split('\n').find((text) => text.startsWith(`${name} `));
  return Number(line?.split(' ').at(-1));
}

export function keyFile(kind = 'ec', options = { namedCurve: 'P-256' }) {
  const path = join(scratchFolder(), 'key.pem');
  writeFileSync(path, generateKeyPairSync(kind, options).privateKey.export({ type: 'pkcs8', format: 'pem' }));
  return path;
}

export const logLines = ({ program }) =>
  program.output
    .split('\n')
    .filter((line) => line.endsWith('}'))
    .map((line) => JSON.parse(line));
