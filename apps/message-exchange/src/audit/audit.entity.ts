import {
  amount,
  counter,
  entity,
  optional,
  primary,
  text,
  time,
  uuid,
  type Column,
  type RowOf,
} from '../messages/store/tables/columns.js';
import { direction } from '../messages/store/tables/tracking.entities.js';

export const AUDIT_ACTIONS = ['WITHDRAWN', 'ERASED', 'RESCANNED', 'SUSPENDED', 'RESUMED', 'QUOTA_SET'] as const;
const action: Column<(typeof AUDIT_ACTIONS)[number]> = { type: 'text' };

const AUDIT_ENTRY = {
  id: { ...primary(counter), insert: false },
  at: { ...time, insert: false },
  action,
  subject: text,
  bpId: text,
  direction: optional(direction),
  messageId: optional(uuid),
  maxInboundBytes: optional(amount),
};
export type AuditEntry = RowOf<typeof AUDIT_ENTRY>;
export const AuditEntity = entity('audit_entry', AUDIT_ENTRY);
