import { wholeNumber } from '@waypost/http';
import { z } from 'zod';
import { contentDigest } from './content-digest.js';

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
