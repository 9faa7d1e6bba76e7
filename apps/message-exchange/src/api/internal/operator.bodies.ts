import { requiredText, strictBody } from '@waypost/http';
import { z } from 'zod';
import { AUDIT_ACTIONS } from '../../audit/audit.entity.js';
import { DIRECTIONS } from '../../messages/store/tables/directions.js';
import { messageId } from '../transfer/fields.js';

const LONGEST_TEXT = 1024;
const MOST_TYPES = 200;
/** The longest that `limits.max-value-bytes` allows. */
const LONGEST_VALUE = 2048;

const yesOrNo = z.boolean('must be true or false').optional();
const bytes = 'must be a whole number of bytes, or null for no quota';
const quota = z.int(bytes).min(0, bytes);
const types = z
  .array(requiredText(LONGEST_TEXT).trim(), 'must be a list of message types')
  .max(MOST_TYPES, `is over the limit of ${MOST_TYPES} types`);

export const partnerBody = strictBody({
  name: requiredText(LONGEST_TEXT).trim().nullish().describe('Null removes it.'),
  contact: requiredText(LONGEST_TEXT).trim().nullish().describe('Whom to ask there, in one line. Null removes it.'),
  suspended: yesOrNo,
  closed: yesOrNo.describe('A closed partner is suspended, and nothing can be published to it.'),
  messageTypes: types.nullish().describe('The only types that it may upload. Null allows all.'),
  maxInboundBytes: quota.nullish().describe('The quota of uploaded bytes that wait. Null lifts it.'),
});

const pointInTime = z.iso
  .datetime({ offset: true, error: 'must be a time with seconds and a zone, such as 2027-01-31T08:00:00Z' })
  .refine((text) => !text.startsWith('0'), 'must be after the year 999')
  .transform((text) => new Date(text));

export const extension = strictBody({
  until: pointInTime.describe('When the message is to expire. It must be later than now.'),
});

export const redelivery = strictBody({ messageId: messageId.describe('A new UUID, for the copy.') });

/** An entry as the audit list or the log has shown it. */
export const lostEntry = strictBody({
  at: pointInTime.refine((at) => at.getTime() < Date.now() + 60_000, 'must not be in the future'),
  action: z.enum(AUDIT_ACTIONS, `must be one of ${AUDIT_ACTIONS.join(', ')}`),
  subject: z.literal('').or(requiredText(LONGEST_VALUE)),
  name: requiredText(LONGEST_VALUE).optional(),
  bpId: z
    .string('must be a string')
    .regex(/^[^\0]+$/, 'must name a partner')
    .refine((text) => Buffer.byteLength(text) <= LONGEST_VALUE, 'is too long'),
  direction: z.enum(DIRECTIONS, 'must be outbound or inbound').optional(),
  messageId: messageId.optional(),
  maxInboundBytes: quota.optional(),
  messageTypes: types.optional(),
  until: pointInTime.optional(),
  copyId: messageId.optional(),
  restoredBy: z.string('must be a string').optional(),
});
