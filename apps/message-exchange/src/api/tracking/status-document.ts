import { scanStatus } from '@waypost/kafka';
import { z } from 'zod';
import { bareMediaType } from '../../messages/media-type.js';
import type { StatusRow } from '../../messages/store/searching/status.repository.js';
import { DIRECTIONS } from '../../messages/store/tables/directions.js';
import {} from '../../messages/store/tables/message.entities.js';
import { STATUSES } from '../../messages/transitions.js';

export const moment = z.iso.datetime();

export const partnerStatus = z.object({
  messageId: z.guid(),
  direction: z.enum(DIRECTIONS),
  bpId: z.string(),
  messageType: z.string(),
  contentType: z.string(),
  size: z.int().min(0),
  sha256: z.string(),
  status: z.enum(STATUSES),
  storedAt: moment,
  expiresAt: moment.optional().describe('A message that waits for its malware scan has none yet.'),
  downloadedAt: moment.optional(),
  answeredAt: moment.optional(),
  reason: z.string().optional().describe("The receipt's."),
  erasedAt: moment.optional(),
  topicName: z.string().optional(),
  groupId: z.string().optional(),
  partnerTopic: z.string().optional(),
  partnerExternalReference: z.string().optional(),
});

export const internalStatus = partnerStatus.extend({
  scanStatus: scanStatus.optional(),
  threat: z.string().optional(),
});

/** The fields of a row that a document has and that are set, so that nothing else of the row can get out. */
export function documentOf<Shape extends z.ZodRawShape>(
  { shape }: z.ZodObject<Shape>,
  row: Partial<Record<keyof Shape, unknown>>,
): object {
  return Object.fromEntries(Object.keys(shape).map((name) => [name, row[name] ?? undefined]));
}

export function statusOf(row: StatusRow, document: typeof partnerStatus = internalStatus): object {
  return documentOf(document, { ...row, contentType: bareMediaType(row.contentType) });
}
