import { randomUUID } from 'node:crypto';
import { eventually, send } from '@waypost/testing';
import fc from 'fast-check';
import {
  idsIn,
  keyFile,
  newIds,
  outcome,
  ownIssuer,
  partnerOf,
  PUBLISH,
  refusal,
  startExchange,
  WATCH,
  XML,
} from './exchange.js';

const TEAMS = [
  { name: 'sales', clients: ['test', 'both'], 'message-types': ['order', 'offer'] },
  { name: 'tax', clients: ['tax-app', 'both'], 'message-types': ['vat'] },
  { name: 'archive', clients: ['archiver'], 'message-types': ['*'] },
];
const exchange = await startExchange({ '.teams': TEAMS, '.evidence.key-file': keyFile() });
const as = (claims, { bpId }, on = exchange) => partnerOf(on, bpId, { sub: randomUUID(), ...claims });
const typed = (type) => ({ headers: { 'message-type': type } });
const ACK = { outcome: 'ACKNOWLEDGED' };

describe("for another team's message, every internal route", () => {
  const [sales, id] = [partnerOf(exchange), randomUUID()];
  const until = { until: '2099-01-01T00:00:00Z' };
  /** What each route answers to an application that has every role of an application, and what it needs to be asked. */
  const ROUTES = {
    'put /messages/{messageId}': [
      '409 MESSAGE_CONFLICT',
      { query: { topicName: 'news' }, body: 'a', headers: { 'content-type': XML } },
    ],
    'get /messages/{messageId}': ['unknown'],
    'post /messages/{messageId}/scan': ['unknown'],
    'put /messages/{messageId}/receipt': ['unknown', { body: { outcome: 'REJECTED' } }],
    'get /messages': ['unlisted', { query: { bpId: sales.bpId } }, {}, { query: { messageType: 'order' } }],
    'get /outbound': [
      'unlisted',
      {},
      { query: { messageId: id } },
      { query: { messageType: 'order' } },
      { query: { groupId: id } },
    ],
    'get /inbound': ['unlisted', {}, { query: { messageId: id } }, { query: { bpId: sales.bpId } }],
    'get /status-changes': [
      'unlisted',
      { query: { direction: 'outbound' } },
      { query: { direction: 'inbound', bpId: sales.bpId } },
    ],
    'get /outbound/{bpId}/{messageId}': ['unknown'],
    'get /inbound/{messageId}': ['unknown'],
    'get /outbound/{bpId}/{messageId}/evidence': ['unknown'],
    'get /inbound/{messageId}/evidence': ['unknown'],
    'post /outbound/{bpId}/{messageId}/withdrawal': ['unknown'],
    'post /outbound/{bpId}/{messageId}/redelivery': ['unknown', { body: { messageId: randomUUID() } }],
    'post /outbound/{bpId}/{messageId}/extension': ['403 FORBIDDEN', { body: until }],
    'post /inbound/{messageId}/extension': ['403 FORBIDDEN', { body: until }],
    'delete /outbound/{bpId}/{messageId}': ['403 FORBIDDEN'],
    'delete /inbound/{messageId}': ['403 FORBIDDEN'],
    'get /partners': ['403 FORBIDDEN'],
    'get /partners/{bpId}': ['403 FORBIDDEN'],
    'put /partners/{bpId}': ['403 FORBIDDEN', { body: {} }],
    'get /audit': ['403 FORBIDDEN'],
    'post /audit/restoration': ['403 FORBIDDEN', { body: {} }],
    'get /daily-counts': ['403 FORBIDDEN'],
  };
  const call = (route, claims, messageId, given = {}) => {
    const [method, path] = route.replace('{bpId}', sales.bpId).replace('{messageId}', messageId).split(' ');
    const headers = {
      ...as(claims, sales).application,
      accept: '*/*',
      'bp-id': sales.bpId,
      'message-type': 'vat',
      ...given.headers,
    };
    return sales.operate(method.toUpperCase(), path, { ...given, headers });
  };

  beforeAll(async () => {
    await Promise.all([sales.publish(id, 'a', { query: { groupId: id } }), sales.upload(id, 'a')]);
    await Promise.all([sales.download(id), sales.collect(id)]);
    for (const direction of ['outbound', 'inbound'])
      await eventually('it is recorded', async () => (await sales.changes(direction)).json.changes.length);
  });

  test('is known to this test', async () => {
    const { text } = await send(`${exchange.url}/swagger-ui.html/swagger-ui-init.js`);
    const groups = [...text.matchAll(/"(\/v3\/api-docs\/[\w-]+)\/swagger-ui"/g)].map(([, path]) =>
      send(exchange.url + path),
    );
    const routes = (await Promise.all(groups))
      .flatMap(({ json }) => Object.entries(json.paths))
      .filter(([path]) => path.startsWith('/api/internal/'))
      .flatMap(([path, methods]) =>
        Object.keys(methods).map((method) => `${method} ${path.replace('/api/internal/v3', '')}`),
      );
    expect([...new Set(routes)].sort()).toEqual(Object.keys(ROUTES).sort());
  });

  test.each(Object.entries(ROUTES))('%s gives nothing away', async (route, [expected, ...requests]) => {
    for (const given of requests.length > 0 ? requests : [{}]) {
      const answer = await call(route, { azp: 'tax-app' }, id, given);
      if (expected === 'unlisted') {
        const own = await call(route, { sub: 'test' }, id, given);
        expect([answer.status, answer.text.includes(id), own.text.includes(id)]).toEqual([200, false, true]);
      } else if (expected === 'unknown') {
        const unknown = await call(route, { azp: 'tax-app' }, randomUUID(), given);
        expect([outcome(answer), answer.json.detail]).toEqual(['404 MESSAGE_NOT_FOUND', unknown.json.detail]);
      } else expect(outcome(answer)).toBe(expected);
      expect(outcome(await call(route, {}, id, given))).toMatch(/^403 (NO_TEAM|FORBIDDEN)$/);
    }
    expect([await sales.statusOf(id), (await sales.inboundStatus(id)).json.status]).toEqual([
      'DOWNLOADED',
      'DOWNLOADED',
    ]);
  });
});

test.each([
  [{ sub: 'tax-app' }, ['vat']],
  [{ client_id: 'tax-app' }, ['vat']],
  [{ azp: 'both' }, ['order', 'vat']],
  [{ sub: 'test', azp: 'tax-app' }, ['order', 'vat']],
  [{ azp: 'archiver' }, ['order', 'vat', 'other']],
])('a token with %j publishes %j', async (claims, granted) => {
  const [team, types] = [as(claims, partnerOf(exchange)), ['order', 'vat', 'other']];
  const answers = await Promise.all(types.map((type) => team.publish(randomUUID(), 'a', typed(type))));
  expect(answers.map(outcome)).toEqual(types.map((type) => (granted.includes(type) ? '201' : '403 TYPE_NOT_GRANTED')));
});

test("a team is not told that another team's id was withdrawn", async () => {
  const [sales, id] = [partnerOf(exchange), randomUUID()];
  await sales.publish(id, 'a').then(() => sales.withdraw(id));
  expect(outcome(await as({ sub: 'tax-app' }, sales).publish(id, 'a', typed('vat')))).toBe('409 MESSAGE_CONFLICT');
});

test("an operator's role opens every status, but neither a payload nor, without write, a withdrawal", async () => {
  const [sales, id] = [partnerOf(exchange), randomUUID()];
  await Promise.all([sales.publish(id, 'a'), sales.upload(id, 'a')]);
  const headers = {
    authorization: ownIssuer.bearer({ sub: 'tax-app', userroles: [WATCH, PUBLISH, 'depot_@b2bmessagein_#read'] }),
  };
  const answers = [
    await sales.status(id, { headers }),
    await sales.collect(id, { headers }),
    await sales.withdraw(id, { headers }),
  ];
  expect(answers.map(({ status }) => status)).toEqual([200, 404, 404]);
});

test('whatever the mix of types and the size of a page, a cursor gives a team all of its own entries in order', async () => {
  const types = fc.array(fc.constantFrom('order', 'offer', 'vat', 'other'), { minLength: 1, maxLength: 10 });
  const [partner, cursors] = [partnerOf(exchange), {}];
  const archive = as({ sub: 'archiver' }, partner);
  async function follow(path, name, query, size) {
    const ids = [];
    for (let page = [{}]; page.length > 0; ids.push(...page.map(({ messageId }) => messageId))) {
      const given = { headers: partner.application, query: { ...query, size, after: cursors[name] } };
      page = (await partner.operate('GET', path, given)).json[name];
      cursors[name] = page.at(-1)?.position ?? cursors[name];
    }
    return ids;
  }
  const followBoth = (size) =>
    Promise.all([
      follow('/messages', 'messages', {}, size),
      follow('/status-changes', 'changes', { direction: 'inbound' }, size),
    ]);
  await followBoth(1000);
  const property = fc.asyncProperty(types, fc.integer({ min: 1, max: 4 }), async (sent, size) => {
    const ids = newIds(sent.length);
    for (const [n, id] of ids.entries())
      await partner.upload(id, 'a', typed(sent[n])).then(() => archive.answerUpload(id, ACK));
    const own = ids.filter((_, n) => ['order', 'offer'].includes(sent[n]));
    expect(await followBoth(size)).toEqual([own, own]);
  });
  await fc.assert(property, { seed: 24, numRuns: 8 });
});

test('a change of teams holds for stored messages too', async () => {
  const [sales, id] = [partnerOf(exchange), randomUUID()];
  await sales.upload(id, 'a');
  const changed = await startExchange({
    ...exchange.shared,
    '.teams': [
      { ...TEAMS[0], 'message-types': ['offer'] },
      { ...TEAMS[1], 'message-types': ['order'] },
    ],
  });
  const [before, now] = ['test', 'tax-app'].map((sub) => as({ sub }, sales, changed));
  expect([
    idsIn(await before.feed()),
    (await before.collect(id)).status,
    idsIn(await now.feed()),
    (await now.collect(id)).status,
  ]).toEqual([[], 404, [id], 200]);
});

test('a team without a type stops the start, and is named', async () => {
  expect(await refusal({ ...exchange.shared, '.teams': [{ name: 'a', clients: ['a'] }] })).toMatch(
    /teams\[0\]\.message-types/,
  );
});
