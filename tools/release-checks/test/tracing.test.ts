import { randomBytes, randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  eventually,
  freePort,
  has,
  LocalService,
  newDatabase,
  scratchFolder,
  send,
  sql,
  startClamd,
  startKafka,
  TestIssuer,
  writeFiles,
} from '@waypost/testing';
import { startOtlpReceiver } from './otlp-receiver.js';

const [SERVER, PRODUCER, CONSUMER, INTERNAL, ERROR] = [2, 4, 5, 1, 2];
const UPLOAD = 'PUT /api/partner/v4/messages/:messageId';
const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
const [issuer, partners] = await Promise.all([TestIssuer.start(), TestIssuer.start()]);
const hex = (bytes) => randomBytes(bytes).toString('hex');

const linesOf = (service, text) => service.program.output.split('\n').filter((line) => line.includes(text));

(has("a message's trace", 'kcat', 'clamd') ? describe : describe.skip)("a message's trace", () => {
  const [received, sent] = [`received-${randomUUID()}`, `sent-${randomUUID()}`];
  const authorization = issuer.bearer({
    userroles: ['a_@b2bmessageout_#write', 'a_@searchitem_#read', 'a_@searchitem_#write'],
  });
  const described = {
    authorization: partners.bearer({ bproles: { acme: ['a_@b2bmessagein_#write', 'a_@b2bmessageout_#read'] } }),
    'bp-id': 'acme',
    'message-type': 'order',
    'content-type': 'application/xml',
  };
  let receiver, kafka, exchange, host, first;

  async function put(headers = {}, path = `/api/partner/v4/messages/${randomUUID()}`, body = '<a/>') {
    const answer = await send(exchange.url + path, { method: 'PUT', headers: { ...described, ...headers }, body });
    return { ...answer, id: /messages\/([\w-]+)/.exec(path)[1], requestId: answer.headers['x-request-id'] };
  }
  const spanOf = ({ requestId }) =>
    eventually('its span has come', () =>
      receiver.spans.find(({ attributes }) => attributes['waypost.request.id'] === requestId),
    );
  const traceOf = ({ traceId }, count) =>
    eventually(
      `the trace has ${count} spans`,
      () => {
        const spans = receiver.spans.filter((span) => span.traceId === traceId);
        return spans.length >= count && spans;
      },
      90,
    );
  const eventOf = ({ id }) =>
    eventually('its event is there', async () =>
      (await kafka.events(received)).find(({ body }) => body.messageId === id),
    );
  const treeOf = (spans) =>
    spans
      .map(({ service, name, kind, parentSpanId }) => [
        name,
        service,
        kind,
        spans.find(({ spanId }) => spanId === parentSpanId)?.name,
      ])
      .sort();

  beforeAll(async () => {
    let clamd;
    [receiver, kafka, clamd] = await Promise.all([startOtlpReceiver(), startKafka(), startClamd()]);
    const start = async (service, settings, issuers) =>
      LocalService.start(
        service,
        {
          'datasource.url': await newDatabase(),
          'security.oauth2.resourceserver': {
            systemName: 'a',
            authorizationServer: { issuer: issuer.url },
            ...issuers,
          },
          'kafka.bootstrap-servers': [kafka.address],
          'messageexchange.kafka.topic.message-received': received,
          ...settings,
        },
        { environment: receiver.environment },
      );
    [exchange, host] = await Promise.all([
      start(
        'message-exchange',
        {
          'messageexchange.kafka.topic.message-sent': sent,
          'messageexchange.malwarescan': { enabled: true, clamd: clamd.settings },
        },
        { b2bGateway: { issuer: partners.url } },
      ),
      start('search-item-host', {
        'searchitem.received-messages.group-id': randomUUID(),
      }),
    ]);
    const answer = await put(
      { 'partner-external-reference': 'secret-reference', 'content-disposition': 'attachment; filename="secret.xml"' },
      undefined,
      '<secret-payload/>',
    );
    expect(answer.status).toBe(201);
    const span = await spanOf(answer);
    first = { ...answer, span, trace: await traceOf(span, 6) };
  });

  test('leads from the upload through its commit and scan to its event and the host', () => {
    expect(treeOf(first.trace)).toEqual([
      [UPLOAD, 'message-exchange', SERVER, undefined],
      ['commit message', 'message-exchange', INTERNAL, UPLOAD],
      [`process ${received}`, 'search-item-host', CONSUMER, `send ${received}`],
      ['receive payload', 'message-exchange', INTERNAL, UPLOAD],
      ['scan payload', 'message-exchange', INTERNAL, UPLOAD],
      [`send ${received}`, 'message-exchange', PRODUCER, UPLOAD],
    ]);
  });

  test("is found by the message's id", () => {
    expect(first.span.attributes).toEqual({
      'http.request.method': 'PUT',
      'http.route': '/api/partner/v4/messages/:messageId',
      'http.response.status_code': 201,
      'waypost.request.id': first.requestId,
      'waypost.message.id': first.id,
    });
  });

  test("is named in the request's log line", () => {
    const [line] = linesOf(exchange, first.requestId);
    expect(JSON.parse(line).traceparent).toBe(`00-${first.span.traceId}-${first.span.spanId}-01`);
  });

  test("is in the event's headers, for other consumers", async () => {
    const { traceId, spanId } = first.trace.find(({ kind }) => kind === PRODUCER);
    expect((await eventOf(first)).headers).toMatchObject({
      traceparent: `00-${traceId}-${spanId}-01`,
      ce_traceparent: `00-${traceId}-${first.span.spanId}-01`,
    });
  });

  test("goes on with the caller's trace", async () => {
    const [traceId, parentSpanId] = [hex(16), hex(8)];
    const span = await spanOf(await put({ traceparent: `00-${traceId}-${parentSpanId}-01` }));
    expect(span).toMatchObject({ traceId, parentSpanId });
  });

  test('begins afresh after a malformed traceparent', async () => {
    const span = await spanOf(await put({ traceparent: `00-${hex(16)}-${'0'.repeat(16)}-01` }));
    expect(span.parentSpanId).toBeUndefined();
  });

  test('has no span in either service if the caller did not sample it', async () => {
    const traceId = hex(16);
    const { headers } = await eventOf(await put({ traceparent: `00-${traceId}-${hex(8)}-00` }));
    await traceOf(await spanOf(await put()), 6);
    expect(headers.traceparent).toMatch(new RegExp(`^00-${traceId}-\\w{16}-00$`));
    expect(receiver.spans.filter((span) => span.traceId === traceId)).toEqual([]);
  });

  test('leads from a publish to its event', async () => {
    const answer = await put({ authorization }, `/api/internal/v3/messages/${randomUUID()}?topicName=secret-topic`);
    const publish = 'PUT /api/internal/v3/messages/:messageId';
    expect(treeOf(await traceOf(await spanOf(answer), 4)).map(([name, , , parent]) => [name, parent])).toEqual([
      [publish, undefined],
      ['commit message', publish],
      ['receive payload', publish],
      [`send ${sent}`, publish],
    ]);
  });

  test("has a refusal's code, and does not count it as an error", async () => {
    const { attributes, status } = await spanOf(await put({}, `/api/partner/v4/messages/${first.id}`, '<other/>'));
    expect([attributes['waypost.problem.code'], status.code]).toEqual(['MESSAGE_CONFLICT', 0]);
  });

  test('holds no token, payload, reference, file name, path or query', async () => {
    for (const url of [
      `${exchange.url}/api/partner/v4/messages/secret-id`,
      `${exchange.url}/secret-path`,
      `${host.url}/api/objects/Order/secret-order`,
      `${host.url}/index-api/searchitems?index_type=Order&origin_id=secret-order`,
    ]) {
      const { headers } = await send(url, {
        method: url.includes('objects') ? 'DELETE' : 'GET',
        headers: url.startsWith(host.url) ? { authorization } : described,
      });
      await spanOf({ requestId: headers['x-request-id'] });
    }
    const exported = Buffer.concat(receiver.requests.map(({ body }) => body)).toString();
    expect(exported.match(/.{0,40}(secret|acme|eyJ).{0,40}/g)).toBeNull();
  });

  test('leaves out health checks', () => {
    expect(receiver.spans.filter(({ name }) => name.includes('/health'))).toEqual([]);
  });

  test('leaves an ordinary poll out of the log, as without traces', async () => {
    const { headers, status } = await send(`${exchange.url}/api/partner/v4/messages`, { headers: described });
    const later = await put();
    await eventually('a later request is logged', () => linesOf(exchange, later.requestId).length > 0);
    expect([status, linesOf(exchange, headers['x-request-id'])]).toEqual([200, []]);
  });

  test('the exchange reports that it scans', async () => {
    expect((await send(`${exchange.url}/metrics`)).text).toMatch(/^exchange_scanning_enabled 1$/m);
  });
});

describe('a service', () => {
  const headers = { authorization: `Basic ${btoa('reader:password')}` };
  const folder = writeFiles(scratchFolder(), {
    'loaded.cjs': `process.on('exit', () => require('node:fs').writeFileSync(process.env.LOADED, Object.keys(require.cache).join('\\n')));`,
  });
  let databaseUrl;
  beforeAll(async () => (databaseUrl = await newDatabase()));

  async function start(environment, given = databaseUrl) {
    const list = join(folder, randomUUID());
    const service = await LocalService.start(
      'contract-service',
      {
        'datasource.url': given,
        'messagecontract.users': {
          readUsers: [{ username: 'reader', password: 'password' }],
          uploadContractUsers: [{ username: 'uploader', password: 'password' }],
        },
        'messagecontract.registry.allowed-urls': ['file:///registries'],
      },
      { environment: { ...environment, NODE_OPTIONS: `--require "${folder}/loaded.cjs"`, LOADED: list } },
    );
    return Object.assign(service, {
      ask: async () => (await send(`${service.url}/api/contracts`, { headers })).status,
      /** Known once the service has stopped. */
      loadedPackages: () => [...new Set(readFileSync(list, 'utf8').match(/(?<=@opentelemetry\/)[\w-]+/g))],
    });
  }

  test("without an endpoint loads none of OpenTelemetry's SDK, only the API that prom-client imports", async () => {
    const service = await start({ OTEL_SERVICE_NAME: 'unused' });
    expect([await service.ask(), await service.program.stop(), service.loadedPackages()]).toEqual([200, 0, ['api']]);
  });

  test('with a protocol that it lacks says so, and works without traces', async () => {
    const { environment, requests } = await startOtlpReceiver();
    const service = await start({ ...environment, OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' });
    expect([await service.ask(), await service.program.stop(), requests]).toEqual([200, 0, []]);
    expect(service.program.output).toContain('no traces are sent, because OTEL_EXPORTER_OTLP_PROTOCOL must be');
  });

  describe('that stops while its spans wait', () => {
    let service, requests;
    beforeAll(async () => {
      let environment;
      ({ environment, requests } = await startOtlpReceiver());
      service = await start({
        OTEL_EXPORTER_OTLP_ENDPOINT: environment.OTEL_EXPORTER_OTLP_ENDPOINT,
        OTEL_EXPORTER_OTLP_HEADERS: 'x-tenant=blue',
        OTEL_BSP_SCHEDULE_DELAY: '3600000',
        OTEL_SERVICE_NAME: 'gatekeeper',
        OTEL_RESOURCE_ATTRIBUTES: 'deployment.environment.name=staging',
      });
      expect([await service.ask(), requests.length, await service.program.stop()]).toEqual([200, 0, 0]);
    });

    test('sends them first, as protobuf and with the given headers', () => {
      expect(requests).toMatchObject([
        { url: '/v1/traces', headers: { 'content-type': 'application/x-protobuf', 'x-tenant': 'blue' } },
      ]);
      expect(requests[0].body.toString()).toContain('GET /api/contracts');
    });

    test.each(['gatekeeper', 'staging'])('describes itself with %s', (text) => {
      expect(requests[0].body.toString()).toContain(text);
    });

    test('gives its version as an attribute', () => {
      expect(requests[0].body.toString()).toMatch(new RegExp(`service\\.version.{4}${version}`, 's'));
    });

    test('has loaded the SDK', () => {
      expect(service.loadedPackages()).toContain('sdk-trace-node');
    });
  });

  describe('with a failing collector', () => {
    let receiver, service, database;
    beforeAll(async () => {
      receiver = Object.assign(await startOtlpReceiver(), { status: 400 });
      database = await newDatabase();
      service = await start({ ...receiver.environment, OTEL_EXPORTER_OTLP_TIMEOUT: '3600000' }, database);
    });
    async function askUntilExported() {
      const before = receiver.requests.length;
      expect(await service.ask()).toBe(200);
      await eventually('the spans are sent', () => receiver.requests.length > before);
    }

    test('warns once, however many batches are refused', async () => {
      for (let batch = 0; batch < 4; batch++) await askUntilExported();
      await eventually('it warns', () => linesOf(service, 'spans were not sent').length > 0);
      expect(linesOf(service, 'spans were not sent')).toEqual([expect.stringContaining('400')]);
    });

    test("marks the span of a request that it failed as an error, by the problem's code", async () => {
      await sql(database, 'ALTER SCHEMA public RENAME TO hidden');
      expect(await service.ask()).toBe(500);
      await sql(database, 'ALTER SCHEMA hidden RENAME TO public');
      const span = await eventually('the span has come', () =>
        receiver.spans.find(({ status }) => status.code === ERROR),
      );
      expect([span.attributes['error.type'], span.status.message]).toEqual(['INTERNAL_ERROR', undefined]);
    });

    test('answers and stops although the collector never answers', async () => {
      receiver.stalls = true;
      await askUntilExported();
      expect([await service.ask(), await service.program.stop()]).toEqual([200, 0]);
    });
  });

  test('answers and stops although nothing listens at the endpoint', async () => {
    const endpoint = `http://127.0.0.1:${await freePort()}`;
    const service = await start({
      OTEL_EXPORTER_OTLP_ENDPOINT: endpoint,
      OTEL_EXPORTER_OTLP_TIMEOUT: '100',
      OTEL_BSP_SCHEDULE_DELAY: '10',
    });
    await service.ask();
    await eventually('it warns', () => linesOf(service, 'ECONNREFUSED').length > 0);
    expect([await service.ask(), await service.program.stop()]).toEqual([200, 0]);
  });
});
