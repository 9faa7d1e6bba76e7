import 'reflect-metadata';
import { Controller, Get, Module, UseGuards } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { atStop, send } from '@waypost/testing';
import { SearchItemsBadInputException, SearchItemsModule, UnsupportedIndexMajorVersionException } from './index.js';

const ORIGIN = { id: 'a', version: '1', created: '2026-01-02T03:04:05Z', modified: '2026-01-02T03:04:05.678Z' };
const container = (origin = {}, data = {}, versions = {}) => ({
  indexMajorVersion: 2,
  indexMinorVersion: 5,
  ...versions,
  searchItem: { origin: { ...ORIGIN, ...origin }, data },
});

let provide;
class Provider {
  findSearchItem = (request) => provide(request);
}

const ownAuthentication = {
  canActivate(context) {
    const request = context.switchToHttp().getRequest();
    if (request.headers.roles) request.user = { userroles: JSON.parse(request.headers.roles) };
    return true;
  },
};

@Controller('own')
class OwnController {
  @Get() get() {
    throw new SearchItemsBadInputException('Not for the library.');
  }
}

@Module({
  imports: [
    SearchItemsModule.register({ systemName: 'depot', provider: Provider, decorators: [UseGuards(ownAuthentication)] }),
  ],
  controllers: [OwnController],
})
class Application {}

const app = await NestFactory.create(Application, { logger: false });
await app.listen(0, '127.0.0.1');
atStop(() => app.close());
const url = await app.getUrl();
const find = (query = {}, headers = { roles: '["depot_@searchitem_#read"]' }) =>
  send(`${url}/index-api/searchitems`, { query: { index_type: 'Tür', origin_id: 'a', ...query }, headers });
beforeEach(() => (provide = () => container()));

test('an item comes with its index versions, dates as UTC text, and absent fields left out', async () => {
  provide = (request) =>
    container(
      { bp_id: null, created: new Date(0), modified: '2026-01-02T03:04:05+00:00' },
      { asked: JSON.stringify(request), at: [new Date(0)] },
    );
  const { json, headers } = await find({ origin_version: '7' });
  expect(json).toEqual({
    origin: { id: 'a', version: '1', created: '1970-01-01T00:00:00.000Z', modified: '2026-01-02T03:04:05Z' },
    data: { asked: '{"indexType":"Tür","originId":"a","originVersion":"7"}', at: ['1970-01-01T00:00:00.000Z'] },
  });
  expect([headers['index-major-version'], headers['index-minor-version'], headers['index-type']]).toEqual([
    '2',
    '5',
    undefined,
  ]);
});

test('a request for a major version is passed on, and answered with the index type', async () => {
  provide = ({ indexMajorVersion }) => container({}, {}, { indexMajorVersion });
  const { headers } = await find({ index_major_version: 3 });
  expect([headers['index-major-version'], Buffer.from(headers['index-type'], 'latin1').toString()]).toEqual([
    '3',
    'Tür',
  ]);
});

test.each([
  [undefined, 401],
  ['[]', 403],
  ['["other_@searchitem_#read","depot_@searchitem_#write"]', 403],
  ['"depot_@searchitem_#read"', 403],
  ['["searchitem:read"]', 200],
])('a caller with the roles %s gets %i', async (roles, status) => {
  expect((await find({}, { roles })).status).toBe(status);
});

test.each([
  [{ index_type: '' }, 'INVALID_REQUEST', 'index_type is required'],
  [{ origin_id: ['a', 'b'] }, 'INVALID_REQUEST', 'origin_id is given more than once'],
  [{ origin_id: 'a\0' }, 'INVALID_REQUEST', 'origin_id holds a control character'],
  [{ origin_version: 'é'.repeat(513) }, 'INVALID_REQUEST', 'origin_version is over the limit of 1024 bytes'],
  [{ index_major_version: '' }, 'INVALID_INDEX_MAJOR_VERSION', 'must be an integer'],
  [{ index_major_version: '2.0' }, 'INVALID_INDEX_MAJOR_VERSION', 'must be an integer'],
  [{ index_major_version: 2, origin_version: '1' }, 'INVALID_INDEX_MAJOR_VERSION', 'origin_version'],
])('bad query %# is refused by name', async (query, code, detail) => {
  const answer = await find(query);
  expect(answer.headers['content-type']).toContain('application/problem+json');
  expect(answer.json).toMatchObject({ status: 400, code, detail: expect.stringContaining(detail) });
});

test.each([
  [() => null, 404, 'SEARCH_ITEM_NOT_FOUND'],
  [() => Promise.reject(new SearchItemsBadInputException('No such shelf.')), 400, 'INVALID_REQUEST'],
  [() => Promise.reject(new UnsupportedIndexMajorVersionException('Tür', 2)), 422, 'UNSUPPORTED_INDEX_MAJOR_VERSION'],
  [() => Promise.reject(new Error("The application's own.")), 500, undefined],
])("the provider's answer %# becomes a status", async (answer, status, code) => {
  provide = answer;
  const found = await find();
  expect([found.status, found.json.code]).toEqual([status, code]);
});

test('what toJSON hides stays hidden', async () => {
  class Book {
    secretNote = 's';
    toJSON() {
      return { title: 't' };
    }
  }
  provide = () => container({}, new Book());
  expect((await find()).json.data).toEqual({ title: 't' });
});

const cyclic = {};
cyclic.again = cyclic;

test.each([
  ['origin.id', container({ id: 'b' })],
  ['origin.version', container({ version: 1 })],
  ['bpId', container({ bpId: 'x' })],
  ['origin.created', container({ created: '2026-01-02T03:04:05+01:00' })],
  ['origin.modified', container({ modified: new Date(NaN) })],
  ['origin.reference.a', container({ reference: { a: 1 } })],
  ['indexMinorVersion', container({}, {}, { indexMinorVersion: 1.5 })],
  ['major version 1', container({}, {}, { indexMajorVersion: 1 })],
  ['searchItem.data', container({}, [])],
  ['data.lines.0.unitPrice is not snake_case', container({}, { lines: [{ unitPrice: 1 }] })],
  ['data.total is not a valid number', container({}, { total: NaN })],
  ['data.tags is not a JSON value', container({}, { tags: new Set(['a']) })],
  ['searchItem.data: must be an object', container({}, new Map([['title', 't']]))],
  ['searchItem.data: must be an object', container({}, Promise.resolve({}))],
  ['data.customer is not a JSON value', container({}, { customer: Promise.resolve({}) })],
  ['data.price.unitPrice is not snake_case', container({}, { price: { toJSON: () => ({ unitPrice: 1 }) } })],
  ['data.file is not a JSON value', container({}, { file: Buffer.from('hi') })],
  ['searchItem.data: must be an object', container({}, Buffer.from('hi'))],
  ['500 levels', container({}, cyclic)],
])('a wrong item never reaches the index: %s', async (fault, wrong) => {
  provide = () => wrong;
  expect((await find({ index_major_version: 2 })).json).toMatchObject({
    status: 500,
    code: 'SEARCH_ITEM_MISMATCH',
    detail: expect.stringContaining(fault),
  });
});

test("the application's own routes get no guard or error handling from the library", async () => {
  expect((await send(`${url}/own`)).json).toEqual({ statusCode: 500, message: 'Internal server error' });
});

test('registerAsync takes its settings from a factory that injects what an imported module exports', async () => {
  @Module({ providers: [{ provide: 'name', useValue: 'shop' }], exports: ['name'] })
  class Configuration {}
  const configured = await NestFactory.create(
    SearchItemsModule.registerAsync({
      provider: Provider,
      imports: [Configuration],
      inject: ['name'],
      useFactory: async (systemName) => ({ systemName, rolesOf: ({ headers }) => [headers.role] }),
    }),
    { logger: false },
  );
  await configured.listen(0, '127.0.0.1');
  atStop(() => configured.close());
  const target = `${await configured.getUrl()}/index-api/searchitems?index_type=A&origin_id=a`;
  const statusAs = async (role) => (await send(target, { headers: { role } })).status;
  expect([await statusAs('shop_@searchitem_#read'), await statusAs('depot_@searchitem_#read')]).toEqual([200, 403]);
});
