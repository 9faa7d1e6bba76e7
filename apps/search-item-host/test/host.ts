import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { LocalService, newDatabase, scratchFolder, send, TestIssuer, WORKSPACE, writeFiles } from '@waypost/testing';

export const issuer = await TestIssuer.start();
export const as = (...userroles) => ({ authorization: issuer.bearer({ userroles }) });
export const [READ, WRITE, SEARCH] = ['depot_@searchitem_#read', 'depot_@searchitem_#write', 'depot_@search_#read'];
export const outcome = (answer) => [answer.status, answer.json?.code].filter(Boolean).join(' ');
export const SECURITY = {
  'security.oauth2.resourceserver': { systemName: 'depot', authorizationServer: { issuer: issuer.url } },
};
export const indexType = (originType, majorVersion, fields) => ({
  originType,
  majorVersion,
  minorVersion: majorVersion + 10,
  fields,
});

/** Writes a strict mapping with these fields of `data`, and gives its path. */
export function mappingFile(properties, others = {}) {
  const folder = scratchFolder();
  writeFiles(folder, {
    'm.json': JSON.stringify({ dynamic: 'strict', properties: { data: { properties }, ...others } }),
  });
  return join(folder, 'm.json');
}

export async function startHost(settings = {}) {
  const databaseUrl = settings['datasource.url'] ?? (await newDatabase());
  const service = await LocalService.start('search-item-host', {
    ...SECURITY,
    ...settings,
    'datasource.url': databaseUrl,
  });
  const objects = (...path) => `${service.url}/api/objects/${path.map(encodeURIComponent).join('/')}`;
  return Object.assign(service, {
    databaseUrl,
    put: (type, id, body, headers = as(WRITE)) =>
      send(objects(type, id), {
        method: 'PUT',
        headers,
        body: typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body),
      }),
    putMany: (type, objects, headers = as(WRITE)) =>
      send(`${service.url}/api/objects/${type}`, {
        method: 'POST',
        headers,
        body: Array.isArray(objects) ? JSON.stringify({ objects }) : objects,
      }),
    search: (type, query = {}, headers = as(SEARCH)) => send(`${service.url}/api/search/${type}`, { headers, query }),
    remove: (type, id, query = {}, headers = as(WRITE)) =>
      send(objects(type, id), { method: 'DELETE', headers, query }),
    list: (type, query = {}, headers = as(READ)) => send(objects(type), { headers, query }),
    changes: (query = {}, headers = {}) =>
      send(`${service.url}/api/changes`, { headers: { ...as(READ), ...headers }, query }),
    waypost: (args, { authorization } = as(READ, WRITE)) =>
      new Promise((resolve) => {
        const env = { WAYPOST_SEARCH_URL: service.url, WAYPOST_TOKEN: authorization };
        execFile(process.execPath, [`${WORKSPACE}dist/tools/cli/main.js`, ...args], { env }, (error, stdout, stderr) =>
          resolve({ code: error?.code ?? 0, stdout, stderr }),
        );
      }),
    indexes: (path = '', call = {}) => send(`${service.url}/api/indexes${path}`, { headers: as(READ), ...call }),
    find: (index_type, origin_id, query = {}, headers = as(READ)) =>
      send(`${service.url}/index-api/searchitems`, { headers, query: { index_type, origin_id, ...query } }),
  });
}
