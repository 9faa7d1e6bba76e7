import { RequestShape, type InputOf } from '@waypost/http';
import type { Request } from 'express';
import { z } from 'zod';
import type { NewOutboundMessage } from '../../messages/store/tables/message.entities.js';
import * as fields from '../transfer/fields.js';
import { metadata } from './metadata.js';

export const internal = {
  publish: new RequestShape({
    path: fields.messagePath,
    query: {
      topicName: z.string().describe('The topic to publish into.'),
      groupId: z.string().optional().describe('Ties several messages together.'),
    },
    headers: {
      ...fields.uploadHeaders,
      ...fields.referenceHeader,
      'mes-metadata': metadata
        .optional()
        .describe('Base64 of a JSON object of strings, which the partner gets with the message.'),
    },
  }),
  download: new RequestShape({ path: fields.messagePath, headers: fields.downloadHeaders }),
  feed: new RequestShape({
    query: {
      after: fields.feedCursor.describe('The cursor: the `position` of the last entry that was dealt with.'),
      bpId: z.string().optional().describe('Only messages from this partner.'),
      messageType: z.string().optional().describe('Only messages of this type.'),
      ...fields.unansweredParameter,
      ...fields.sizeParameter,
    },
    headers: fields.preferHeader,
  }),
  scan: new RequestShape({ path: fields.messagePath }),
};

export type InternalInput<Route extends keyof typeof internal> = InputOf<(typeof internal)[Route]>;

export function publishedMessageOf(
  input: InternalInput<'publish'>,
  request: Request,
  mediaTypes: string[],
): NewOutboundMessage {
  return {
    topicName: input.topicName,
    groupId: input.groupId,
    metadata: input['mes-metadata'],
    ...fields.messageOf(input, request, mediaTypes),
  };
}
