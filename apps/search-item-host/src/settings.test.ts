import { join } from 'node:path';
import { parseSettings } from '@waypost/settings';
import { scratchFolder, writeFiles } from '@waypost/testing';
import { hostSettings } from './settings.js';

const type = (originType, majorVersion, more) => ({
  originType,
  majorVersion,
  minorVersion: 0,
  fields: { title: 'a' },
  ...more,
});
const security = { 'oauth2.resourceserver': { systemName: 's', 'authorizationServer.issuer': 'https://example.org' } };
const parse = (searchitem) =>
  parseSettings(hostSettings, JSON.stringify({ svc: { 'datasource.url': 'postgres://a/b', security, searchitem } }), {})
    .searchitem;

function withMapping(content) {
  const folder = scratchFolder();
  writeFiles(folder, { 'mapping.json': typeof content === 'string' ? content : JSON.stringify(content) });
  return { indexTypes: [type('Order', 1, { mappingFile: join(folder, 'mapping.json') })] };
}

const mappings = { dynamic: 'strict', properties: { data: { properties: { title: { type: 'text' } } } } };
const opensearch = { url: 'https://search.example.org' };

test.each([
  ['the mappings alone', mappings],
  ['the body that creates an index', { mappings }],
  [
    'with a byte order mark, a comment and a last comma',
    `\ufeff// Orders\r\n${JSON.stringify(mappings).slice(0, -1)},}`,
  ],
])('a mapping file may be %s', (_, content) => {
  expect(parse(withMapping(content)).indexTypes[0].mappingFile).toEqual({ mappings });
});

test.each([
  [
    { properties: { data: { properties: { titel: {} } } } },
    'index-types[0].mapping-file lacks the projected field data.title',
  ],
  [{ properties: { title: {} } }, 'with its fields in properties.data.properties, but properties.data is missing'],
  [{ mappings, aliases: {} }, 'may have only mappings and settings'],
  ['{\n"properties": {\n“data”: {}}}', 'is not valid JSON at line 3'],
  ['', 'is not valid JSON at line 1'],
  ['null', 'it must be an object'],
])('the mapping %j is refused', (content, message) => {
  expect(() => parse(withMapping(content))).toThrow(message);
});

test.each([
  [{ indexTypes: [1, 2].map((major) => type('A', major, { default: true })) }, 'has two default versions of A'],
  [{ opensearch, indexTypes: [type('a.b', 1), type('A-b', 1)] }, 'two types whose index would be named a_b'],
  [{ opensearch, indexTypes: [type('注'.repeat(60), 1)] }, 'whose index name would be over 170 bytes'],
  [{ opensearch: { ...opensearch, username: 'u' } }, 'password and username go together'],
  [{ opensearch: { ...opensearch, caFile: 'package.json' } }, 'ca-file must name a file with certificates in PEM form'],
  [{ search: { tenantClaim: 'tenant' } }, 'tenant-claim must be a JSON Pointer'],
  [{ opensearch: { username: 'u', password: 'p' } }, 'opensearch.url is required'],
  [{ opensearch: { ...opensearch, indexPrefix: 'Shop' } }, 'index-prefix must be up to 40 small letters'],
])('%j is refused', (searchitem, message) => {
  expect(() => parse(searchitem)).toThrow(message);
});

test('without a URL, types need no names for indexes', () => {
  expect(parse({ indexTypes: [type('a', 1), type('A', 1)] }).indexTypes).toHaveLength(2);
});
