import { randomUUID } from 'node:crypto';
import { eventually, freePort, sql } from '@waypost/testing';
import { avroSettings, BASE_TYPES, RECEIVED, SENT } from './avro-schemas.js';
import { metric, partnerOf, refusal, startExchange } from './exchange.js';

// What consumers make of the events is in avro-events.interop.test.ts.

const closed = `127.0.0.1:${await freePort()}`;
const TOPICS = { received: 'in', sent: 'out' };
const settingsWith = (schemas, topics = TOPICS) => ({
  'kafka.bootstrap-servers': [closed],
  ...avroSettings({ url: `http://${closed}` }, topics, schemas),
});
const received = (before, after) => ({ 'Received.avdl': RECEIVED.replace(before, after) });

test.each([
  ['message-received.schema-file needs the field priority, which the event lacks', received(' = 5', '')],
  ['needs the field references.messageReference.partnerTopic, which some events lack', received(' = "none"', '')],
  ['lacks NOT_SCANNED among the symbols of the field payload.scanStatus', received('NOT_SCANNED,', '')],
  [
    'field references.messageReference.bpId that cannot hold',
    received('string bpId', '@logicalType("uuid") string bpId'),
  ],
  ['field identity.created that cannot hold', { 'base/Base.avdl': BASE_TYPES.replace('timestamp_ms', 'date') }],
  [
    'message-sent.schema-file needs the field payload.scanStatus',
    { 'Sent.avdl': SENT.replace('topicName', 'scanStatus') },
  ],
  [
    'Name the folder of base types with svc.messageexchange.kafka.avro.import-paths',
    received('Base.avdl', 'Other.avdl'),
  ],
  [
    'cannot be used at the field references.spare',
    received('record References {', 'record References { union { null, int } spare = 1;'),
  ],
  ['must have one record that no other type uses', received('record References', 'record Spare {} record References')],
])('the start is refused with: %s', async (cause, schemas) => {
  expect(await refusal(settingsWith(schemas))).toContain(cause);
});

test('Avro events need a broker, a registry, and topics of their own', async () => {
  expect(await refusal(avroSettings({ url: `http://${closed}` }, TOPICS))).toContain('bootstrap-servers is required');
  expect(await refusal({ ...settingsWith(), ...avroSettings(undefined, TOPICS) })).toContain(
    'schema-registry.url is required',
  );
  expect(await refusal(settingsWith({}, { ...TOPICS, received: 'b2b-message-received' }))).toContain(
    'is also a topic of JSON',
  );
});

test('events begin at the present, and their messages outlive the retention on every replica until they are retired', async () => {
  const plain = await startExchange({ '.sweep-interval': '1s' });
  const [partner, early, id] = [partnerOf(plain), randomUUID(), randomUUID()];
  await Promise.all([partner.upload(early, 'a'), partner.publish(early, 'a')]);
  const relaying = await startExchange({ ...settingsWith(), ...plain.shared });
  await Promise.all([partner.upload(id, 'a'), partner.publish(id, 'a')]);
  await eventually('the cause is logged', () => relaying.program.output.includes('schema registry at'));
  await relaying.program.stop();
  const backlogs = ['received', 'sent'].map((event) => metric(plain, `exchange_${event}_avro_event_backlog`));
  expect(await Promise.all(backlogs)).toEqual([1, 1]);

  await sql(plain.databaseUrl, `UPDATE relay SET configured = false WHERE event = 'received'`);
  for (const table of ['inbound_message', 'outbound_message']) {
    await sql(plain.databaseUrl, `UPDATE ${table} SET expires_at = now()`);
    await eventually(
      'a sweep has passed',
      async () => (await sql(plain.databaseUrl, `SELECT FROM ${table} WHERE swept`)).length,
    );
  }
  const statuses = async (of) => [(await partner.collect(of)).status, (await partner.download(of)).status];
  expect([await statuses(early), await statuses(id)]).toEqual([
    [404, 404],
    [200, 200],
  ]);
  await startExchange({ ...plain.shared, '.kafka.retire-unset-topics': true });
  expect(await statuses(id)).toEqual([404, 404]);
});
