import type { ScanStatus } from '@waypost/kafka';
import type { Payload } from '../../../payloads/payload.js';
import type { ScanFailure } from '../../scan-status.js';
import type { Status } from '../../transitions.js';
import {
  amount,
  counter,
  entity,
  flag,
  integer,
  optional,
  primary,
  text,
  time,
  uuid,
  type Column,
  type RowOf,
  type ValuesFor,
} from './columns.js';

// Inserts, polls, downloads and the sweep all follow these lists of columns.

/** What the sender says about a message. */
export const DESCRIPTION = {
  messageType: text,
  /** With its parameters. */
  contentType: text,
  partnerTopic: optional(text),
  partnerExternalReference: optional(text),
};

export const OUTBOUND_DESCRIPTION = {
  ...DESCRIPTION,
  topicName: text,
  groupId: optional(text),
  /** JSON text. */
  metadata: optional(text),
};

export const ID = { messageId: primary(uuid) };
/** It is kept with the status, unless the message is withdrawn or erased. */
export const FILE = { fileName: optional(text) };
/** By the subject of the token, and its name. Older releases recorded neither. */
export const SENDER = { storedBy: optional(text), storedByName: optional(text) };
export const RECEIVERS = {
  downloadedBy: optional(text),
  downloadedByName: optional(text),
  answeredBy: optional(text),
  answeredByName: optional(text),
};
/** The message that this one delivers again. */
export const COPY = { copyOf: optional(uuid) };
export const TRACE = { traceparent: optional(text) };

/** TypeORM's entities leave these out of what they load, so that no query fetches payloads by accident. */
export const PAYLOAD: { [Key in keyof Payload]: Column<Payload[Key]> } = {
  size: { ...amount, select: false },
  sha256: { type: 'bytea', select: false, read: (column) => `encode(${column}, 'hex')` },
  bytes: { type: 'bytea', select: false, nullable: true, name: 'payload' },
  key: { type: 'text', select: false, nullable: true, name: 'payload_key' },
};
export const DIGEST = { size: PAYLOAD.size, sha256: PAYLOAD.sha256 };

export const scanStatus: Column<ScanStatus> = { type: 'text' };
/** Older releases leave it as it is, so it counts only while the scan status is `SCAN_FAILED`. */
export const scanFailure: Column<ScanFailure | null> = { type: 'text', nullable: true };
const positions: Column<string[]> = { type: 'bigint', array: true };

export const status: Column<Status> = { type: 'text' };

/** What became of a message. After the status retention, its status is `FORGOTTEN`, and no query shows it. */
export const FATE = {
  status,
  downloadedAt: optional(time),
  answeredAt: optional(time),
  reason: optional(text),
  erasedAt: optional(time),
  /** True once a receipt has had the payload's SHA-256. */
  digestConfirmed: optional(flag),
};

/** What a download, or a repeated upload, needs to know of that. */
export const PROGRESS = {
  ...FATE,
  downloadStarted: flag,
  /** How many of its bytes downloads have asked for, from the first on and without a gap. Older releases leave it out. */
  askedBytes: optional(amount),
  /** True from when a read found other bytes than its SHA-256 says, until one finds the right ones. */
  damaged: optional(flag),
};

const STORED = {
  ...ID,
  ...FILE,
  ...TRACE,
  ...SENDER,
  ...RECEIVERS,
  ...PAYLOAD,
  ...PROGRESS,
  /** Its payload is gone, because it has expired or was withdrawn or erased. Its id still works as a cursor. */
  swept: flag,
  /** Whether its downloads have been recorded from the start. */
  tracked: flag,
  /** Set at its download, if its type requires a receipt. */
  receiptDueAt: optional(time),
  /** An operator's extension, which also holds through a rescan. */
  keptUntil: optional(time),
};

export const OutboundEntity = entity('outbound_message', {
  ...STORED,
  ...OUTBOUND_DESCRIPTION,
  ...COPY,
  mailboxId: primary(counter),
  position: counter,
  sentAt: time,
  expiresAt: time,
  /** Set while its event, in JSON or in Avro, waits for the broker. */
  eventOrder: optional(counter),
  avroEventOrder: optional(counter),
  eventId: optional(uuid),
});

export const InboundEntity = entity('inbound_message', {
  ...STORED,
  ...DESCRIPTION,
  bpId: text,
  receivedAt: time,
  /** A message that waits for its scan has none. */
  expiresAt: optional(time),
  /** Those of its announcements, the latest first. */
  feedPositions: positions,
  scanStatus,
  scanFailure,
  scanDueAt: optional(time),
  scanClaim: optional(uuid),
  scanFailures: integer,
  threatFound: flag,
  /** clamd's name for it. */
  threat: optional(text),
});

export const ANNOUNCEMENT = { position: primary(counter), announcedAt: time, eventId: uuid, bpId: text, scanStatus };
export const FeedEntryEntity = entity('feed_entry', { ...ANNOUNCEMENT, messageId: uuid, messageType: text });

export const MESSAGE_ENTITIES = [OutboundEntity, InboundEntity, FeedEntryEntity];

export type NewMessage = ValuesFor<typeof ID & typeof FILE & typeof TRACE & typeof SENDER & typeof DESCRIPTION> & {
  bpId: string;
};
export type NewOutboundMessage = NewMessage & ValuesFor<typeof OUTBOUND_DESCRIPTION> & { copyOf?: string };
/** What a poll lists only when it is asked to. */
export const DETAILS = { size: optional(amount), sentAt: optional(time), expiresAt: optional(time) };
export type ListedMessage = RowOf<typeof ID & typeof OUTBOUND_DESCRIPTION> & Partial<RowOf<typeof DETAILS>>;

/** What is known of an id that is taken, even after its message has expired. */
export type StoredMessage = Payload &
  RowOf<typeof PROGRESS & typeof FILE> & {
    messageId: string;
    bpId: string;
    messageType: string;
    contentType: string;
    available: boolean;
  };
export type OutboundMessage = StoredMessage & ListedMessage & RowOf<typeof COPY>;
export type InboundMessage = StoredMessage & { scanStatus: ScanStatus };
