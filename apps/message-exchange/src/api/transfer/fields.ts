import { callerOf } from '@waypost/auth';
import { wholeNumber } from '@waypost/http';
import { traceparentOf } from '@waypost/service';
import type { Request } from 'express';
import { z } from 'zod';
import type { NewMessage } from '../../messages/store/tables/message.entities.js';
import { contentDigest } from './content-digest.js';
import { fileNameOf } from './file-names.js';
import { acceptedContentType } from './media-types.js';

// The parameters and headers that the three APIs have in common.

export const messageId = z.guid('must be a UUID').toLowerCase();

export const messagePath = { messageId: messageId.describe('A UUID that the sender chose, in either letter case.') };

export const bpIdHeader = { 'bp-id': z.string().describe("The business partner's id.") };

export const uploadHeaders = {
  ...bpIdHeader,
  'message-type': z.string().describe('The business type of the payload.'),
  'content-type': z.string(),
  'content-digest': contentDigest
    .optional()
    .describe('`sha-256=:<Base64>:` or `sha-512=:<Base64>:` of the body; it is verified.'),
  'partner-topic': z.string().optional().describe('Stored with the message.'),
};

export const referenceHeader = {
  'partner-external-reference': z.string().optional().describe('Stored with the message.'),
};

export type UploadInput = z.output<z.ZodObject<typeof messagePath & typeof uploadHeaders & typeof referenceHeader>>;

export function messageOf(input: UploadInput, request: Request, mediaTypes: string[]): NewMessage {
  const sender = callerOf(request);
  return {
    messageId: input.messageId,
    bpId: input['bp-id'],
    messageType: input['message-type'],
    contentType: acceptedContentType(input['content-type'], mediaTypes),
    partnerTopic: input['partner-topic'],
    partnerExternalReference: input['partner-external-reference'],
    fileName: fileNameOf(request),
    traceparent: traceparentOf(request),
    storedBy: sender.subject,
    storedByName: sender.name,
  };
}

/** Without `if-none-match`, which on `next` would hide a new message that has the same content as the last. */
export const payloadHeaders = {
  accept: z.string(),
  range: z.string().optional().describe('One range of bytes, such as `bytes=1000-`.'),
  'if-range': z.string().optional().describe('The range applies only to the payload with this `ETag`.'),
};

export const downloadHeaders = {
  ...payloadHeaders,
  'if-none-match': z.string().optional().describe('Answers 304 for the payload with this `ETag`.'),
};

export const preferHeader = {
  prefer: z
    .string()
    .optional()
    .describe('`wait=N` holds an empty answer back until a message arrives or N seconds pass.'),
};

export const sizeParameter = {
  size: wholeNumber().default(1000).describe('The most messages to list; 1000 unless given.'),
};

export const feedCursor = z
  .string()
  .regex(/^\w+-\d{1,18}$/, 'must be a position from the feed')
  .optional();

export const yesOrNo = z.stringbool({ error: 'must be true or false' }).optional();

export const unansweredParameter = { unanswered: yesOrNo.describe('Leaves out the messages that have a receipt.') };
