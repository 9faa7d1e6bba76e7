import { LocalService, newDatabase, send, TestIssuer } from '@waypost/testing';

export const issuer = await TestIssuer.start();
export const as = (...userroles) => ({ authorization: issuer.bearer({ userroles }) });
export const [READ, WRITE] = ['depot_@searchitem_#read', 'depot_@searchitem_#write'];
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
    remove: (type, id, query = {}, headers = as(WRITE)) =>
      send(objects(type, id), { method: 'DELETE', headers, query }),
    list: (type, query = {}, headers = as(READ)) => send(objects(type), { headers, query }),
    changes: (query = {}, headers = {}) =>
      send(`${service.url}/api/changes`, { headers: { ...as(READ), ...headers }, query }),
    indexes: (path = '', call = {}) => send(`${service.url}/api/indexes${path}`, { headers: as(READ), ...call }),
    find: (index_type, origin_id, query = {}, headers = as(READ)) =>
      send(`${service.url}/index-api/searchitems`, { headers, query: { index_type, origin_id, ...query } }),
  });
}
