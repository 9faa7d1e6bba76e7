import {
  MESSAGE_RECEIVED,
  MESSAGE_SENT,
  MESSAGE_STATUS,
  type CloudEvent,
  type MessageReceived,
  type MessageSent,
} from '@waypost/kafka';
import { bareMediaType } from '../messages/media-type.js';
import type { FeedEntry } from '../messages/store/listing/feed.repository.js';
import type { SentRow } from '../messages/store/outboxes/sent.outbox.js';
import type { StatusChange } from '../messages/store/tables/tracking.entities.js';

function sharedFields(row: FeedEntry | SentRow): Omit<MessageReceived, 'scanStatus' | 'receivedAt'> {
  return {
    messageId: row.messageId,
    messageType: row.messageType,
    contentType: bareMediaType(row.contentType),
    size: row.size,
    sha256: row.sha256,
    partnerTopic: row.partnerTopic ?? undefined,
    partnerExternalReference: row.partnerExternalReference ?? undefined,
    bpId: row.bpId,
  };
}

export function receivedEvent(entry: FeedEntry): CloudEvent & { data: MessageReceived } {
  const { eventId, announcedAt, bpId, traceparent, scanStatus, receivedAt } = entry;
  const data = { ...sharedFields(entry), scanStatus, receivedAt: receivedAt.toISOString() };
  return { id: eventId, type: MESSAGE_RECEIVED, time: announcedAt, key: bpId, traceparent, data };
}

export function sentEvent(row: SentRow): CloudEvent & { data: MessageSent } {
  const { eventId, sentAt, bpId, traceparent, topicName, groupId } = row;
  const data = { ...sharedFields(row), topicName, groupId: groupId ?? undefined, sentAt: sentAt.toISOString() };
  return { id: eventId, type: MESSAGE_SENT, time: sentAt, key: bpId, traceparent, data };
}

export function statusEvent({
  eventId,
  direction,
  bpId,
  messageId,
  messageType,
  status,
  at,
  reason,
}: StatusChange): CloudEvent {
  const data = {
    direction,
    bpId,
    messageId,
    messageType: messageType ?? undefined,
    status,
    at: at.toISOString(),
    reason: reason ?? undefined,
  };
  return { id: eventId, type: MESSAGE_STATUS, time: at, key: bpId, traceparent: null, data };
}
