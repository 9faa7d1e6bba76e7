import type { ScanStatus } from '@waypost/kafka';
import type { Payload } from '../payloads/payload.js';

/** What the sender says about a message. */
export interface NewMessage {
  messageId: string;
  bpId: string;
  messageType: string;
  /** With its parameters. */
  contentType: string;
  partnerTopic?: string;
  partnerExternalReference?: string;
  traceparent?: string;
}

export interface NewOutboundMessage extends NewMessage {
  topicName: string;
  groupId?: string;
  /** JSON text. */
  metadata?: string;
}

export interface ListedMessage {
  messageId: string;
  messageType: string;
  contentType: string;
  groupId: string | null;
  partnerTopic: string | null;
  partnerExternalReference: string | null;
  metadata: string | null;
}

export interface MessageList {
  start: ListedMessage[];
  /** Further pieces, none of them empty. */
  rest?: AsyncIterable<ListedMessage[]>;
}

export type OutboundMessage = ListedMessage & Payload;

export interface InboundMessage extends Payload {
  messageId: string;
  contentType: string;
  scanStatus: ScanStatus;
}

/** What is known of an id that is taken, even after its message has expired. */
export interface TakenId extends Omit<Payload, 'bytes'> {
  bpId: string;
  available: boolean;
}

export function bareMediaType(contentType: string): string {
  const end = contentType.indexOf(';');
  return (end < 0 ? contentType : contentType.slice(0, end)).trim().toLowerCase();
}
