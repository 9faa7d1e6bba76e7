import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { eventually, KafkaCluster, send, sql, startSchemaRegistry } from '@waypost/testing';
import { javaConsumer, readWithPython } from './avro-consumers.js';
import { avroSettings, SENT } from './avro-schemas.js';
import { idsIn, metric, partnerOf, startExchange, XML } from './exchange.js';

const [cluster, registry] = [await KafkaCluster.start(), await startSchemaRegistry()];
const brokers = cluster.addresses().join();

const running = [];
afterEach(() => Promise.all(running.splice(0).map(({ program }) => program.stop())));

async function relaying(schemas = {}, more = {}) {
  const [received, sent, json] = await Promise.all([1, 2, 3].map(() => cluster.createTopic(randomUUID())));
  const settings = {
    'kafka.bootstrap-servers': cluster.addresses(),
    '.kafka.topic.message-received': json,
    ...avroSettings({ url: registry.url }, { received, sent }, schemas),
  };
  Object.assign(settings['.kafka.avro'], more);
  const exchange = await startExchange(settings);
  running.push(exchange);
  return { exchange, settings, topics: { received, sent, json } };
}

const backlogs = (exchange) =>
  Promise.all(
    ['received', 'received_avro', 'sent_avro'].map((event) => metric(exchange, `exchange_${event}_event_backlog`)),
  );
const relayed = (exchange) =>
  eventually('no event waits', async () => (await backlogs(exchange)).join() === '0,0,0', 120);

test("generated Java classes and Confluent's Python deserializer read both events alike", async () => {
  const { exchange, settings, topics } = await relaying();
  const [partner, id] = [partnerOf(exchange, 'Müller & Söhne'), randomUUID()];
  await partner.upload(id, 'a', { headers: { 'partner-topic': 'north', 'content-type': `${XML}; charset=utf-8` } });
  await partner.publish(id, 'a', { query: { groupId: 'g' }, headers: { 'partner-external-reference': 'r' } });
  await relayed(exchange);

  const [{ partition, headers }] = await cluster.client.events(topics.json);
  const reference = { messageId: id, bpId: partner.bpId, type: 'order', contentType: XML };
  const common = {
    publisher: { system: 'depot', service: 'message-exchange' },
    actor: null,
    priority: 5,
    domainEventVersion: '1.3.0',
  };
  const expected = {
    received: {
      identity: { eventId: headers.ce_id, idempotenceId: `${id}_NOT_SCANNED`, created: new Date(headers.ce_time) },
      type: { name: 'Received', version: '1.3.0', variant: 'order' },
      references: { messageReference: { ...reference, partnerExternalReference: null, partnerTopic: 'north' } },
      payload: { scanStatus: 'NOT_SCANNED' },
    },
    sent: {
      identity: {
        eventId: expect.stringMatching(/^[\da-f-]{36}$/),
        idempotenceId: id,
        created: new Date((await partner.status(id)).json.storedAt),
      },
      type: { name: 'Sent', version: '1.1.0', variant: 'order' },
      references: { messageReference: { ...reference, partnerExternalReference: 'r', partnerTopic: 'none' } },
      payload: { topicName: 'news', partnerTopic: null, groupId: 'g' },
    },
  };
  const { importPaths, messageReceived, messageSent } = settings['.kafka.avro'];
  for (const [kind, { schemaFile }] of Object.entries({ received: messageReceived, sent: messageSent })) {
    for (const read of [await javaConsumer(schemaFile, importPaths[0]), readWithPython])
      expect(await read(brokers, registry.url, topics[kind])).toEqual([[partition, { ...common, ...expected[kind] }]]);
  }
  expect((await send(`${registry.url}/subjects`)).json).toEqual(
    expect.arrayContaining([`${topics.received}-org.example.b2b.Received`, `${topics.sent}-org.example.b2b.Sent`]),
  );
});

test("a long's largest default is registered and written exactly, beside the publisher's own name", async () => {
  const schemas = { 'Sent.avdl': SENT.replace('int priority = 5', 'long priority = 9223372036854775807') };
  const { exchange, topics } = await relaying(schemas, { publisherService: 'b2b-hub' });
  await partnerOf(exchange).publish(randomUUID(), 'a');
  await relayed(exchange);
  const [[, event]] = await readWithPython(brokers, registry.url, topics.sent);
  const { schema } = (await send(`${registry.url}/subjects/${topics.sent}-org.example.b2b.Sent/versions/latest`)).json;
  expect([event.publisher.service, schema]).toEqual(['b2b-hub', expect.stringContaining(':9223372036854775807')]);
  const { stdout } = await promisify(execFile)('kcat', ['-C', '-e', '-q', '-b', brokers, '-t', topics.sent], {
    encoding: 'buffer',
  });
  expect(stdout.toString('hex')).toContain('feffffffffffffffff01');
});

test("a version that the subject's mode refuses waits with a hint, and a registered one is found under any mode", async () => {
  const { exchange, settings, topics } = await relaying();
  const setMode = (compatibility) =>
    send(`${registry.url}/config/${topics.sent}-org.example.b2b.Sent`, {
      method: 'PUT',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ compatibility }),
    });
  const publishWith = async (schemas) => {
    await Promise.all(running.splice(0).map(({ program }) => program.stop()));
    running.push(
      await startExchange({ ...settings, ...exchange.shared, ...avroSettings({ url: registry.url }, topics, schemas) }),
    );
    await partnerOf(running[0]).publish(randomUUID(), 'a');
    return running[0];
  };
  await partnerOf(exchange).publish(randomUUID(), 'a');
  await relayed(exchange);
  await setMode('BACKWARD');
  const next = await publishWith({ 'Sent.avdl': SENT.replace('int priority = 5', 'string priority = "high"') });
  await eventually('the way out is logged', () => next.program.output.includes('set the mode of the subject to NONE'));
  await setMode('NONE');
  await relayed(next);
  await setMode('BACKWARD');
  await relayed(await publishWith({}));
  expect(await readWithPython(brokers, registry.url, topics.sent)).toHaveLength(3);
});

test('an event that is delivered again is the same', async () => {
  const { exchange, topics } = await relaying();
  await partnerOf(exchange).publish(randomUUID(), 'a');
  await relayed(exchange);
  await sql(exchange.databaseUrl, 'UPDATE outbound_message SET avro_event_order = 1');
  await relayed(exchange);
  const [first, ...others] = await readWithPython(brokers, registry.url, topics.sent);
  expect(others).toEqual([first]);
});

test('through a stalled registry, moving leaders and a killed replica, every message gets its event, in order', async () => {
  registry.program.signal('SIGSTOP');
  const { exchange: doomed, settings, topics } = await relaying();
  const partners = Array.from({ length: 12 }, () => partnerOf(doomed));
  const round = (all) =>
    Promise.all(all.flatMap((partner) => [partner.upload(randomUUID(), 'a'), partner.publish(randomUUID(), 'a')]));
  try {
    await round(partners);
    await eventually('the wait is logged', () => doomed.program.output.includes('does not answer'));
    await eventually('only Avro events wait', async () => (await backlogs(doomed)).join() === '0,12,12');
  } finally {
    registry.program.signal('SIGCONT');
  }
  await relayed(doomed);

  const survivor = await startExchange({ ...settings, ...doomed.shared });
  running.push(survivor);
  const moved = partners.map(({ bpId }) => partnerOf(survivor, bpId));
  let sending = true;
  const load = (async () => {
    for (; sending; await sleep(150)) await round(moved);
  })();
  for (let move = 0; move < 6; move++) {
    await Promise.all([topics.received, topics.sent].map((topic) => cluster.moveLeader(topic, move)));
    if (move === 3) await doomed.program.stop('SIGKILL');
  }
  sending = false;
  await load;
  await relayed(survivor);

  for (const [topic, list] of [
    [topics.received, 'feed'],
    [topics.sent, 'poll'],
  ]) {
    const listed = await Promise.all(
      moved.map(async (partner) => idsIn(await partner[list]({ query: { size: 10_000 } }))),
    );
    let announced;
    const readAll = async () => {
      const references = (await readWithPython(brokers, registry.url, topic)).map(
        ([, event]) => event.references.messageReference,
      );
      announced = moved.map(({ bpId }) => [
        ...new Set(references.filter((each) => each.bpId === bpId).map((each) => each.messageId)),
      ]);
      return announced.flat().length >= listed.flat().length;
    };
    // A leader that has just taken over shows its last records a moment late.
    await eventually('all can be read', readAll, 20).catch(() => undefined);
    expect(announced).toEqual(listed);
  }
});
