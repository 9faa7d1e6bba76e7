import { toHeaderValue } from '@waypost/http';
import { z } from 'zod';
import { bareMediaType } from '../../messages/media-type.js';
import type { ListedMessage } from '../../messages/store/tables/message.entities.js';
import type { ListFormat } from './message-lists.js';

export const messageList = z.object({
  messages: z.array(
    z.object({
      messageId: z.guid(),
      messageType: z.string(),
      groupId: z.string().optional(),
      partnerTopic: z.string().optional(),
      contentType: z.string(),
      partnerExternalReference: z.string().optional(),
      metadata: z.record(z.string(), z.string()).optional(),
      size: z.int().min(0).optional().describe('With `details=true`: the bytes in the payload.'),
      storedAt: z.iso.datetime().optional().describe('With `details=true`.'),
      expiresAt: z.iso.datetime().optional().describe('With `details=true`: it can be downloaded at least until then.'),
    }),
  ),
});

type Shown = z.input<typeof messageList>['messages'][number];
type Item = { [Column in keyof ListedMessage | keyof Shown]: Column extends keyof Shown ? Shown[Column] : undefined };

export const JSON_LIST: ListFormat = {
  contentType: 'application/json',
  opening: '{"messages":[',
  separator: ',',
  closing: ']}',
  // Every column must be named here, so that a new one is either shown or left out on purpose.
  item: (message) =>
    JSON.stringify({
      messageId: message.messageId,
      messageType: message.messageType,
      groupId: message.groupId ?? undefined,
      partnerTopic: message.partnerTopic ?? undefined,
      contentType: bareMediaType(message.contentType),
      partnerExternalReference: message.partnerExternalReference ?? undefined,
      metadata: message.metadata === null ? undefined : (JSON.parse(message.metadata) as Record<string, string>),
      size: message.size ?? undefined,
      storedAt: message.sentAt?.toISOString(),
      expiresAt: message.expiresAt?.toISOString(),
      topicName: undefined,
      sentAt: undefined,
    } satisfies Item),
};

export const MESSAGE_HEADERS = ['message-id', 'partner-topic', 'partner-external-reference', 'mes-metadata'];

export function headersOf({
  messageId,
  partnerTopic,
  partnerExternalReference,
  metadata,
}: ListedMessage): Record<string, string> {
  return {
    'message-id': messageId,
    ...(partnerTopic && { 'partner-topic': toHeaderValue(partnerTopic) }),
    ...(partnerExternalReference && { 'partner-external-reference': toHeaderValue(partnerExternalReference) }),
    ...(metadata && { 'mes-metadata': Buffer.from(metadata).toString('base64') }),
  };
}
