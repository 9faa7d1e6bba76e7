import { randomUUID } from 'node:crypto';
import { EXAMPLE_INDEX_TYPES, localToken, startStack } from '@waypost/local-stack';
import { eventually, has, LocalService, newDatabase, openBrowser, send, sql, startOpenSearch } from '@waypost/testing';
import { openSwaggerUi } from './swagger-page.js';

const available = has("Swagger UI's examples", 'chromium', 'opensearch');
const inBrowser = available ? test : test.skip;
// It starts while the other services are tried.
const openSearch = available && startOpenSearch();
const [{ exchange, contracts, access }, browser] = await Promise.all([startStack(), available && openBrowser()]);

/** First the routes that store, then those that read, then those that remove. */
const turnOf = (route) =>
  ['PUT POST PATCH', 'GET HEAD OPTIONS', 'DELETE'].findIndex((methods) => methods.includes(route.split(' ')[0]));

/**
 * Executes every route of the page, and gives those that did not succeed. `steps` maps a route to a function
 * that gets a way to execute it, for the routes that need another caller, an earlier answer or another state.
 */
async function refusalsOn(ui, steps = {}) {
  const refusals = [];
  const routes = ui.routes.toSorted((a, b) => turnOf(a) - turnOf(b));
  expect(routes.length).toBeGreaterThan(3);
  for (const route of routes) {
    const step = steps[route] ?? ((execute) => execute());
    await step(async (typed) => {
      const answer = await ui.execute(route, typed);
      if (answer.status >= 300) refusals.push(`${route}: ${answer.status} ${answer.shown}`);
      return answer;
    });
  }
  await ui.close();
  return refusals;
}

inBrowser('on the contract service, every route succeeds with its example', async () => {
  const ui = await openSwaggerUi(browser, contracts.url, 'contracts');
  await ui.authorize('writer', access.secret);
  expect(await refusalsOn(ui)).toEqual([]);
});

describe('on the exchange', () => {
  const INTERNAL = '/api/internal/v3';
  const store = async (client, path) => {
    const authorization = `Bearer ${await localToken(access, client)}`;
    const headers = { authorization, 'content-type': 'application/xml', 'bp-id': 'acme', 'message-type': 'invoice' };
    expect((await send(exchange.url + path, { method: 'PUT', headers, body: '<invoice/>' })).status).toBe(201);
  };
  const publish = (id) => store('application', `${INTERNAL}/messages/${id}?topicName=invoices`);
  const exampleId = async () => {
    const { paths } = (await send(`${exchange.url}/v3/api-docs/internal`)).json;
    return paths[`${INTERNAL}/messages/{messageId}`].get.parameters.find(({ name }) => name === 'messageId').example;
  };
  beforeEach(() => sql(exchange.databaseUrl, 'DELETE FROM outbound_message; DELETE FROM inbound_message'));

  // The other descriptions hold parts of these.
  inBrowser.each(['partner', 'partner-v3', 'partner-v4-uploads'])(
    'every route of %s succeeds with its example',
    async (group) => {
      for (const id of [await exampleId(), randomUUID()]) await publish(id);
      const ui = await openSwaggerUi(browser, exchange.url, group);
      await ui.authorize(await localToken(access, { bpId: 'acme' }));
      let uploadId;
      const ofUpload = (execute) => execute({ uploadId });
      const steps = {
        'POST /api/partner/v4/uploads': async (execute) => {
          uploadId = (await execute()).headers.location.split('/').at(-1);
        },
        'HEAD /api/partner/v4/uploads/{uploadId}': ofUpload,
        'PATCH /api/partner/v4/uploads/{uploadId}': ofUpload,
        'DELETE /api/partner/v4/uploads/{uploadId}': ofUpload,
      };
      expect(await refusalsOn(ui, steps)).toEqual([]);
    },
  );

  inBrowser('every route of internal succeeds with its example', async () => {
    const id = await exampleId();
    await store({ bpId: 'acme' }, `/api/partner/v4/messages/${id}`);
    const ui = await openSwaggerUi(browser, exchange.url, 'internal');
    const [application, operator] = [await localToken(access, 'application'), await localToken(access, 'operator')];
    await ui.authorize(operator);
    const asApplication = async (execute) => {
      await ui.authorize(application);
      await execute();
      await ui.authorize(operator);
    };
    const steps = {
      [`PUT ${INTERNAL}/messages/{messageId}`]: asApplication,
      [`GET ${INTERNAL}/messages/{messageId}`]: asApplication,
      [`GET ${INTERNAL}/messages`]: asApplication,
      [`POST ${INTERNAL}/messages/{messageId}/scan`]: asApplication,
      [`PUT ${INTERNAL}/messages/{messageId}/receipt`]: asApplication,
      // The routes that follow need the message as it was before.
      [`POST ${INTERNAL}/outbound/{bpId}/{messageId}/withdrawal`]: async (execute) => {
        await execute();
        await sql(exchange.databaseUrl, 'DELETE FROM outbound_message');
        await publish(id);
      },
    };
    expect(await refusalsOn(ui, steps)).toEqual([]);
  });
});

inBrowser(
  'on the search item host, every route succeeds with its example',
  async () => {
    const host = await LocalService.start('search-item-host', {
      'datasource.url': await newDatabase(),
      'security.oauth2.resourceserver': { systemName: 'local', authorizationServer: { issuer: access.ownIssuerUrl } },
      'searchitem.index-types': EXAMPLE_INDEX_TYPES,
      'searchitem.opensearch.url': (await openSearch).url,
    });
    const token = await localToken(access, 'operator');
    const indexes = async () =>
      (await send(`${host.url}/api/indexes`, { headers: { authorization: `Bearer ${token}` } })).json.indexes;
    await eventually('the indexes are live', async () => {
      return (await indexes()).filter(({ type, state }) => type === 'Order' && state === 'LIVE').length === 2;
    });
    const ui = await openSwaggerUi(browser, host.url, 'search-items');
    await ui.authorize(token);
    const steps = {
      'GET /api/indexes/{name}/failures': async (execute) => execute({ name: (await indexes())[0].name }),
    };
    expect(await refusalsOn(ui, steps)).toEqual([]);
  },
  300_000,
);
