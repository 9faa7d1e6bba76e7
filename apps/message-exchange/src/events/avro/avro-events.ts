import { jsonText, readSchemas, rootRecords, toSchemaJson, type RecordSchema, type Schema } from '@waypost/avro';
import { framed, schemaIdOf, type Destination, type KafkaRecord } from '@waypost/kafka';
import { fileAt, importsOf } from '@waypost/registry';
import { SettingsError } from '@waypost/settings';
import type { FeedEntry } from '../../messages/store/listing/feed.repository.js';
import type { SentRow } from '../../messages/store/outboxes/sent.outbox.js';
import type { Settings } from '../../settings.js';
import { encoderOf } from './encoder.js';
import { receivedFields, sentFields, type Envelope, type RecordOffer } from './event-fields.js';
import { fillRecord, Misfit } from './filling.js';

const SECTION = 'svc.messageexchange.kafka.avro';
const SETTING_NAMES = { messageReceived: 'message-received', messageSent: 'message-sent' };

/** The Avro events that the settings turn on. */
export class AvroEvents {
  constructor(
    readonly received?: Destination<FeedEntry>,
    readonly sent?: Destination<SentRow>,
  ) {}

  /** Refuses a schema that cannot be read, or not be filled. The registry is first asked when an event is due. */
  static async load(settings: Settings): Promise<AvroEvents> {
    return new AvroEvents(
      await destinationOf(settings, 'messageReceived', receivedFields),
      await destinationOf(settings, 'messageSent', sentFields),
    );
  }
}

async function destinationOf<Row extends FeedEntry | SentRow>(
  { kafka, security, messageexchange }: Settings,
  event: keyof typeof SETTING_NAMES,
  fieldsOf: (envelope: Envelope) => RecordOffer<Row>,
): Promise<Destination<Row> | undefined> {
  const { schemaRegistry, importPaths, publisherService: service, [event]: wanted } = messageexchange.kafka.avro;
  if (!wanted || !schemaRegistry) return undefined;
  const { topic, schemaFile, version } = wanted;
  try {
    const record = await recordIn(schemaFile, importPaths);
    const system = security.oauth2.resourceserver.systemName;
    const fill = fillRecord(record, fieldsOf({ name: record.simpleName, version, system, service }));
    const [json, encode] = [jsonText(toSchemaJson(record)), encoderOf(record)];
    let schemaId: number | undefined;
    const recordsOf = async (rows: Row[]): Promise<KafkaRecord[]> => {
      const id = (schemaId ??= await schemaIdOf(schemaRegistry, `${topic}-${record.fullName}`, json, kafka.timeout));
      return rows.map((row) => ({
        key: null,
        partitionKey: row.bpId,
        value: framed(id, encode(fill(row))),
        headers: { ...(row.traceparent && { traceparent: row.traceparent }) },
      }));
    };
    return { topic, recordsOf };
  } catch (error) {
    const reason = error instanceof Misfit ? error.message : `cannot be used: ${(error as Error).message}`;
    throw new SettingsError(`${SECTION}.${SETTING_NAMES[event]}.schema-file ${reason}`);
  }
}

/** The file's main schema, or else the one record of the file that no other uses. */
async function recordIn(path: string, importPaths: string[]): Promise<RecordSchema> {
  const file = await fileAt(path);
  if (!file) throw new Error(`${path} cannot be read.`);
  const set = await readSchemas(file, importsOf(path, importPaths, `${SECTION}.import-paths`));
  const [record, ...others]: Schema[] = set.main ? [set.main] : rootRecords(set);
  if (record?.type === 'record' && others.length === 0) return record;
  throw new Error(`${path} must have one record that no other type uses, which is the event.`);
}
