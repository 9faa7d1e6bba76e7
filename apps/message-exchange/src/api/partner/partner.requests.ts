import { RequestShape, type InputOf } from '@waypost/http';
import { z } from 'zod';
import { only } from '../listing/search-fields.js';
import * as fields from '../transfer/fields.js';
import { XML } from '../transfer/media-types.js';

const filters = { topicName: only('published into this topic'), partnerTopic: only('with this partner topic') };
const referenceFilter = { partnerExternalReference: only('with this reference') };
const pollQuery = {
  lastMessageId: fields.messageId.optional().describe('The cursor: only messages published after this one.'),
  ...filters,
  groupId: only('of this group'),
  ...fields.sizeParameter,
};
const pollHeaders = { ...fields.bpIdHeader, ...fields.preferHeader };
const cursorPath = { lastMessageId: fields.messageId.describe('The last message that was dealt with.') };
const details = fields.yesOrNo.describe('Adds `size`, `storedAt` and `expiresAt` to each message.');

export const v4 = {
  upload: new RequestShape({
    path: fields.messagePath,
    headers: { ...fields.uploadHeaders, ...fields.referenceHeader },
  }),
  poll: new RequestShape({
    query: { ...pollQuery, ...referenceFilter, details, ...fields.unansweredParameter },
    headers: pollHeaders,
  }),
  download: new RequestShape({
    path: fields.messagePath,
    headers: { ...fields.bpIdHeader, ...fields.downloadHeaders },
  }),
  next: new RequestShape({
    path: cursorPath,
    query: { ...filters, ...referenceFilter },
    headers: { ...pollHeaders, ...fields.payloadHeaders },
  }),
};

const acceptsXml = { accept: z.string().default(XML) };

export const v3 = {
  upload: new RequestShape({
    path: fields.messagePath,
    headers: { ...fields.uploadHeaders, 'content-type': z.string().default(XML) },
  }),
  poll: new RequestShape({ query: pollQuery, headers: pollHeaders }),
  download: new RequestShape({
    path: fields.messagePath,
    headers: { ...fields.bpIdHeader, ...fields.downloadHeaders, ...acceptsXml },
  }),
  next: new RequestShape({
    path: cursorPath,
    query: filters,
    headers: { ...pollHeaders, ...fields.payloadHeaders, ...acceptsXml },
  }),
};

/** What V3 reads is a subset of what V4 reads. */
export type PartnerInput<Route extends keyof typeof v4> = InputOf<(typeof v4)[Route]>;
