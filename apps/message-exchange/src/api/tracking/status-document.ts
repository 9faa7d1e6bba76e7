import { documentOf } from '@waypost/http';
import { scanStatus } from '@waypost/kafka';
import { z } from 'zod';
import { bareMediaType } from '../../messages/media-type.js';
import { SCAN_FAILURES } from '../../messages/scan-status.js';
import type { StatusRow } from '../../messages/store/searching/status.repository.js';
import { DIRECTIONS } from '../../messages/store/tables/directions.js';
import { STATUSES } from '../../messages/transitions.js';
import { EVENT_ACTIONS, type RecordedEvent } from '../../tracking/message-events.js';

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
  copyOf: z.guid().optional().describe('The message that this one delivers again.'),
  topicName: z.string().optional(),
  groupId: z.string().optional(),
  partnerTopic: z.string().optional(),
  partnerExternalReference: z.string().optional(),
});

const event = z.object({
  action: z.enum(EVENT_ACTIONS),
  at: moment,
  subject: z.string().optional().describe("The `sub` of the caller's token, if it was recorded."),
  name: z.string().optional().describe("The token's `preferred_username`, or else its `name`."),
  restoredBy: z.string().optional().describe('The subject that put this event back after a restore.'),
});

/**
 * The command of earlier releases refuses a status with a field that is neither text nor a number. So only evidence and a
 * single status on the internal API have these fields.
 */
const proof = {
  digestConfirmed: z.boolean().optional().describe("True if the receipt had the payload's SHA-256."),
  events: z.array(event).optional().describe('Oldest first.'),
};

/** What a partner's evidence states. */
export const partnerStatement = partnerStatus.extend({
  fileName: z.string().optional(),
  ...proof,
});

export const internalStatus = partnerStatement.extend({
  scanStatus: scanStatus.optional(),
  threat: z.string().optional(),
  scanFailure: z.enum(SCAN_FAILURES).optional().describe('Why the scan status is `SCAN_FAILED`.'),
  downloadStarted: z
    .boolean()
    .optional()
    .describe('True if a download has begun and none has finished. The message can then no longer be withdrawn.'),
});

export const listedStatus = internalStatus.omit({ digestConfirmed: true, events: true, downloadStarted: true });

export function statusOf(
  row: StatusRow & { events?: RecordedEvent[] },
  document: typeof partnerStatus = internalStatus,
): object {
  const shown = {
    ...row,
    contentType: bareMediaType(row.contentType),
    scanFailure: row.scanStatus === 'SCAN_FAILED' ? row.scanFailure : undefined,
    downloadStarted: (row.downloadStarted && !row.downloadedAt) || undefined,
  };
  return documentOf(document, shown);
}
