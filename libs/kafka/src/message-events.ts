import { z } from 'zod';

export const MESSAGE_RECEIVED = 'B2BMessageReceivedEvent';
export const MESSAGE_SENT = 'B2BMessageSentEvent';
export const MESSAGE_STATUS = 'B2BMessageStatusEvent';

export const scanStatus = z.enum(['NOT_SCANNED', 'SCAN_PENDING', 'NO_THREATS_FOUND', 'THREATS_FOUND', 'SCAN_FAILED']);
export type ScanStatus = z.output<typeof scanStatus>;

const message = {
  messageId: z.guid(),
  bpId: z.string(),
  messageType: z.string(),
  contentType: z.string(),
  size: z.int().min(0).describe('Bytes in the payload.'),
  sha256: z.string().describe("The payload's SHA-256, in hexadecimal."),
  partnerTopic: z.string().optional(),
  partnerExternalReference: z.string().optional(),
};

export const messageReceived = z.object({ ...message, scanStatus, receivedAt: z.iso.datetime() });
export type MessageReceived = z.output<typeof messageReceived>;

export type MessageSent = z.output<z.ZodObject<typeof message>> & {
  topicName: string;
  groupId?: string;
  sentAt: string;
};
