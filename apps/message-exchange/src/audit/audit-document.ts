import { z } from 'zod';
import { DIRECTIONS } from '../messages/store/tables/directions.js';
import { AUDIT_ACTIONS } from './audit.entity.js';

export const auditEntry = z.object({
  at: z.iso.datetime(),
  action: z.enum(AUDIT_ACTIONS),
  subject: z.string().describe("The `sub` of the caller's token."),
  name: z.string().optional().describe("The token's `preferred_username`, or else its `name`."),
  bpId: z.string(),
  direction: z.enum(DIRECTIONS).optional(),
  messageId: z.guid().optional(),
  maxInboundBytes: z.int().optional().describe('The quota that was set. Without it, the quota was lifted.'),
  messageTypes: z.array(z.string()).optional().describe('The types that were allowed. Without it, all were.'),
  until: z.iso.datetime().optional().describe('The expiry that an extension has set.'),
  copyId: z.guid().optional().describe('The id under which the message was delivered again.'),
  restoredBy: z.string().optional().describe('The subject that put this entry back after a restore.'),
});
