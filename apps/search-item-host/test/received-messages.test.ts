import { randomUUID } from 'node:crypto';
import {
  eventually,
  has,
  LocalService,
  newDatabase,
  send,
  sql,
  startKafka,
  startOwnPostgres,
  TestIssuer,
} from '@waypost/testing';
import { startHost } from './host.js';

const found = (host, id, query = {}) =>
  eventually(
    `${id} is found`,
    () => host.find('B2BMessage', id, query).then(({ status, json }) => status === 200 && json),
    100,
  );
const counted = async (host, outcome) =>
  Number(
    new RegExp(`search_events_total\\{outcome="${outcome}"\\} (\\d+)`).exec(
      (await send(`${host.url}/metrics`)).text,
    )[1],
  );

function onNewTopic(kafka) {
  const topic = randomUUID();
  const produce = (value, headers = {}) =>
    kafka.produce(topic, value, { ce_type: 'B2BMessageReceivedEvent', ce_id: randomUUID(), ...headers });
  const settings = {
    'kafka.bootstrap-servers': [kafka.address],
    'kafka.timeout': '5s',
    'messageexchange.kafka.topic.message-received': topic,
  };
  return { topic, produce, settings, hostSettings: { ...settings, 'searchitem.received-messages.group-id': topic } };
}

const bodyFor = (messageId, more = {}) =>
  JSON.stringify({
    messageId,
    bpId: 'p',
    messageType: 't',
    contentType: 'a/b',
    size: 1,
    sha256: 'ab',
    scanStatus: 'NOT_SCANNED',
    receivedAt: '2026-01-01T00:00:00Z',
    ...more,
  });

(has('Kafka', 'kcat') ? describe : describe.skip)('with a broker', () => {
  test('a message uploaded to the exchange is found in the host, once, also when its event comes twice', async () => {
    const [kafka, gateway, databaseUrl] = [await startKafka(), await TestIssuer.start(), await newDatabase()];
    const { settings, hostSettings, topic } = onNewTopic(kafka);
    const security = { 'security.oauth2.resourceserver': { systemName: 'depot', b2bGateway: { issuer: gateway.url } } };
    const [exchange, host] = await Promise.all([
      LocalService.start('message-exchange', { ...settings, ...security, 'datasource.url': databaseUrl }),
      startHost(hostSettings),
    ]);
    const id = randomUUID();
    const authorization = gateway.bearer({ bproles: { acme: ['depot_@b2bmessagein_#write'] } });
    const headers = {
      authorization,
      'bp-id': 'acme',
      'message-type': 'invoice',
      'content-type': 'application/xml',
      'partner-external-reference': 'r',
    };
    await send(`${exchange.url}/api/partner/v4/messages/${id}`, { method: 'PUT', headers, body: '<a/>' });

    const item = await found(host, id);
    const [event] = await kafka.events(topic);
    expect(item.origin).toMatchObject({ id, version: event.headers.ce_id, bp_id: 'acme' });
    expect(item.data).toEqual({
      message_id: id,
      bp_id: 'acme',
      message_type: 'invoice',
      content_type: 'application/xml',
      size: 4,
      sha256: event.body.sha256,
      scan_status: 'NOT_SCANNED',
      received_at: event.body.receivedAt,
      partner_external_reference: 'r',
    });
    await sql(databaseUrl, 'UPDATE relay SET position = 0');
    await eventually('it has come again', async () => (await counted(host, 'stored')) === 2);
    expect([await found(host, id), (await sql(host.databaseUrl, 'SELECT FROM object_version')).length]).toEqual([
      item,
      1,
    ]);
  });

  test('malformed events are counted and passed over, a rescan is a new version, and all is purged in time', async () => {
    const { produce, hostSettings } = onNewTopic(await startKafka());
    const id = randomUUID();
    for (const value of ['not JSON', '{"messageId":5}', bodyFor(randomUUID(), { bpId: '\0' })]) await produce(value);
    await produce(bodyFor(randomUUID()), { ce_id: '' });
    await produce('{}', { ce_type: 'B2BMessageSentEvent' });
    for (const ce_id of ['first', 'second', 'first']) await produce(bodyFor(id), { ce_id });
    const host = await startHost(hostSettings);
    await eventually('all have come', async () => (await counted(host, 'stored')) === 3);
    expect([
      (await found(host, id)).origin.version,
      await counted(host, 'malformed'),
      await counted(host, 'ignored'),
    ]).toEqual(['second', 4, 1]);

    const [{ days }] = await sql(
      host.databaseUrl,
      'SELECT round(extract(epoch FROM purge_at - now()) / 86400)::int AS days FROM business_object',
    );
    await sql(host.databaseUrl, 'UPDATE business_object SET purge_at = now()');
    expect([days, (await host.find('B2BMessage', id, { origin_version: 'first' })).status]).toEqual([14, 404]);
    await eventually(
      'it is erased',
      async () => (await sql(host.databaseUrl, 'SELECT FROM object_version')).length === 0,
    );
  });

  test('compressed events are read, and one that comes again after a purge stays purged', async () => {
    const kafka = await startKafka();
    const { topic, hostSettings } = onNewTopic(kafka);
    const host = await startHost(hostSettings);
    const produce = (id, codec) =>
      kafka.produce(
        topic,
        bodyFor(id, { partnerTopic: null, $schema: 's', bp_id: 'twice', padding: 'x'.repeat(5000) }),
        { ce_type: 'B2BMessageReceivedEvent', ce_id: id },
        codec,
      );
    const ids = { gzip: randomUUID(), snappy: randomUUID(), lz4: randomUUID(), zstd: randomUUID() };
    for (const [codec, id] of Object.entries(ids)) await produce(id, codec);
    for (const id of Object.values(ids)) expect((await found(host, id)).data.padding).toHaveLength(5000);
    await host.remove('B2BMessage', ids.gzip, { purge: true });
    await produce(ids.gzip, 'none');
    await eventually('it has come again', async () => (await counted(host, 'ignored')) === 1);
    expect((await host.find('B2BMessage', ids.gzip, { origin_version: ids.gzip })).status).toBe(404);
  });

  test('the host serves while the broker hangs, and loses no event that came while its database was down', async () => {
    const [kafka, postgres] = [await startKafka({ stallable: true }), await startOwnPostgres()];
    const { produce, hostSettings } = onNewTopic(kafka);
    const [first, second] = [randomUUID(), randomUUID()];
    await produce(bodyFor(first));
    kafka.mock.signal('SIGSTOP');
    const host = await startHost({ ...hostSettings, 'datasource.url': postgres.url });
    expect((await host.find('B2BMessage', first)).status).toBe(404);
    kafka.mock.signal('SIGCONT');
    await found(host, first);

    await postgres.crash();
    await produce(bodyFor(second));
    await eventually('the consumer has given up', () => host.program.output.includes('The consumer has stopped'));
    await host.program.stop('SIGKILL');
    await postgres.start();
    expect((await found(await host.start(), second)).origin.id).toBe(second);
  });
});
