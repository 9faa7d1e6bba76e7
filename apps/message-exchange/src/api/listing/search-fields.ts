import { wholeNumber } from '@waypost/http';
import { z } from 'zod';
import { STATUSES } from '../../messages/transitions.js';
import { messageId, yesOrNo } from '../transfer/fields.js';

const LONGEST_TEXT = 256;

export const only = (what: string): z.ZodOptional<z.ZodString> =>
  z.string().optional().describe(`Only messages ${what}.`);

/** A day stands for its start in UTC. A `+` that was not percent-encoded arrives as a space. */
export const dayOrTime = z
  .string()
  .overwrite((text) => text.replace(/ (?=\d\d:\d\d$)/, '+'))
  .refine(
    (text) =>
      z.union([z.iso.date(), z.iso.datetime({ offset: true })]).safeParse(text).success && !text.startsWith('0'),
    'must be a day such as 2026-01-31, or a time with seconds and a zone such as 2026-01-31T08:00:00Z',
  )
  .transform((text) => new Date(text))
  .optional();

export const pageSize = wholeNumber().default(100).describe('The most to list; 100 unless given.');

/** The filters that both directions have, and that a partner can use on its own uploads. */
export const searchQuery = {
  messageId: messageId.optional().describe('Only messages with this id.'),
  status: z.enum(STATUSES, `must be one of ${STATUSES.join(', ')}`).optional(),
  messageType: only('of this type'),
  partnerExternalReference: only('with this reference'),
  q: z
    .string()
    .trim()
    .min(1, 'must not be blank')
    .max(LONGEST_TEXT, `is over the limit of ${LONGEST_TEXT} characters`)
    .optional()
    .describe(
      'Any part of a reference or a file name, or the start of an id, in any letter case. One request reads for about two seconds, so a page can be empty and still have `next`.',
    ),
  erased: yesOrNo.describe('Only messages that were erased, or only the others.'),
  from: dayOrTime.describe('Stored at or after this time, or the start of this day in UTC.'),
  to: dayOrTime.describe('Stored before this time, or the start of this day in UTC.'),
  size: pageSize,
  after: z
    .string()
    .regex(/^\d{1,16}_[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}_\d{1,18}$/, 'must be the next of an earlier page')
    .optional()
    .describe('The `next` of the page before.'),
};

export const next = z.string().optional().describe('The `after` of the next page, if there is one.');
