import { scanStatus } from '@waypost/kafka';
import { bareMediaType } from '../../messages/media-type.js';
import type { FeedEntry } from '../../messages/store/listing/feed.repository.js';
import type { SentRow } from '../../messages/store/outboxes/sent.outbox.js';

/** What an event can put into a field of the operator's schema. */
export type Offer<Row> =
  | { kind: 'text' | 'UUID'; of: (row: Row) => string }
  | { kind: 'optional text'; of: (row: Row) => string | null }
  | { kind: 'symbol'; of: (row: Row) => string; symbols: string[] }
  | { kind: 'time'; of: (row: Row) => Date }
  | RecordOffer<Row>;

export interface RecordOffer<Row> {
  kind: 'record';
  fields: Map<string, Offer<Row>>;
}

/** What is the same in all events of one kind. */
export interface Envelope {
  name: string;
  version: string;
  system: string;
  service: string;
}

const text = <Row>(of: (row: Row) => string): Offer<Row> => ({ kind: 'text', of });
const optional = <Row>(of: (row: Row) => string | null): Offer<Row> => ({ kind: 'optional text', of });
const record = <Row>(fields: Record<string, Offer<Row>>): RecordOffer<Row> => ({
  kind: 'record',
  fields: new Map(Object.entries(fields)),
});

function event<Row extends FeedEntry | SentRow>(
  { name, version, system, service }: Envelope,
  own: Record<'idempotenceId' | 'created' | 'payload', Offer<Row>>,
): RecordOffer<Row> {
  const { idempotenceId, created, payload } = own;
  const messageReference = record<Row>({
    messageId: { kind: 'UUID', of: (row) => row.messageId },
    bpId: text((row) => row.bpId),
    type: text((row) => row.messageType),
    contentType: text((row) => bareMediaType(row.contentType)),
    partnerExternalReference: optional((row) => row.partnerExternalReference),
    partnerTopic: optional((row) => row.partnerTopic),
  });
  return record({
    identity: record<Row>({ eventId: { kind: 'UUID', of: (row) => row.eventId }, idempotenceId, created }),
    type: record<Row>({
      name: text(() => name),
      version: text(() => version),
      variant: text((row) => row.messageType),
    }),
    publisher: record({ system: text(() => system), service: text(() => service) }),
    references: record({ messageReference }),
    payload,
    domainEventVersion: text(() => '1.3.0'),
  });
}

/** A message is announced only once its scan has ended. */
const ANNOUNCED = scanStatus.options.filter((status) => status !== 'SCAN_PENDING');

export function receivedFields(envelope: Envelope): RecordOffer<FeedEntry> {
  return event<FeedEntry>(envelope, {
    idempotenceId: text((entry) => `${entry.messageId}_${entry.scanStatus}`),
    created: { kind: 'time', of: (entry) => entry.announcedAt },
    payload: record<FeedEntry>({ scanStatus: { kind: 'symbol', of: (entry) => entry.scanStatus, symbols: ANNOUNCED } }),
  });
}

export function sentFields(envelope: Envelope): RecordOffer<SentRow> {
  return event<SentRow>(envelope, {
    idempotenceId: { kind: 'UUID', of: (row) => row.messageId },
    created: { kind: 'time', of: (row) => row.sentAt },
    payload: record<SentRow>({
      topicName: text((row) => row.topicName),
      partnerTopic: optional((row) => row.partnerTopic),
      groupId: optional((row) => row.groupId),
    }),
  });
}
