import type { Permission } from '@waypost/auth';
import { RequestShape, wholeNumber, type InputOf } from '@waypost/http';
import { scanStatus } from '@waypost/kafka';
import { z } from 'zod';
import { DIRECTIONS, type Direction } from '../../messages/store/tables/directions.js';
import { MOST_DAYS } from '../../tracking/daily-counts.js';
import { dayOrTime, only, pageSize, searchQuery } from '../listing/search-fields.js';
import { feedCursor, messageId, messagePath, preferHeader, sizeParameter, yesOrNo } from '../transfer/fields.js';

export const OPERATOR: Permission[] = ['b2boperations_#read', 'b2boperations_#write'];
/** Who may see the statuses of a direction: its publishers or its collectors, and operators. */
export const STATUS_READERS: Record<Direction, Permission[]> = {
  outbound: ['b2bmessageout_#write', ...OPERATOR],
  inbound: ['b2bmessagein_#read', ...OPERATOR],
};

const strict = true;
const partnerPath = { bpId: z.string().describe("The business partner's id.") };
const search = { bpId: only('of this partner'), ...searchQuery };
const after = (schema: z.ZodString): z.ZodOptional<z.ZodString> =>
  schema.optional().describe('The `next` of the page before.');

export const tracking = {
  outbound: new RequestShape({ path: { ...partnerPath, ...messagePath }, strict }),
  inbound: new RequestShape({ path: messagePath, strict }),
  searchOutbound: new RequestShape({
    query: { ...search, topicName: only('published into this topic'), groupId: only('of this group') },
    strict,
  }),
  searchInbound: new RequestShape({
    query: {
      ...search,
      scanStatus: z.enum(scanStatus.options, `must be one of ${scanStatus.options.join(', ')}`).optional(),
    },
    strict,
  }),
  changes: new RequestShape({
    query: {
      direction: z.enum(DIRECTIONS, 'must be outbound or inbound'),
      after: feedCursor.describe('The cursor: the `position` of the last change that was dealt with.'),
      bpId: only('of this partner'),
      ...sizeParameter,
    },
    headers: preferHeader,
    strict,
  }),
  none: new RequestShape({ strict }),
  partner: new RequestShape({ path: partnerPath, strict }),
  partners: new RequestShape({
    query: {
      after: after(z.string()),
      closed: yesOrNo.describe('Lists the closed partners too.'),
      size: wholeNumber().default(1000).describe('The most to list; 1000 unless given.'),
    },
    strict,
  }),
  dailyCounts: new RequestShape({
    query: {
      days: wholeNumber()
        .refine((days) => days <= MOST_DAYS, `must be at most ${MOST_DAYS}`)
        .default(14)
        .describe(`How many days, up to ${MOST_DAYS}, ending with today; 14 unless given.`),
    },
    strict,
  }),
  audit: new RequestShape({
    query: {
      bpId: z.string().optional().describe('Only entries about this partner.'),
      messageId: messageId.optional().describe('Only entries about this message.'),
      subject: z.string().optional().describe('Only what this subject did.'),
      from: dayOrTime.describe('At or after this time, or the start of this day in UTC.'),
      to: dayOrTime.describe('Before this time, or the start of this day in UTC.'),
      after: after(z.string().regex(/^\d{1,18}$/, 'must be the next of an earlier page')),
      size: pageSize,
    },
    strict,
  }),
};

export type TrackingInput<Route extends keyof typeof tracking> = InputOf<(typeof tracking)[Route]>;
