import {
  amount,
  counter,
  entity,
  flag,
  optional,
  primary,
  text,
  texts,
  time,
  uuid,
  type Column,
  type RowOf,
} from '../messages/store/tables/columns.js';
import { direction } from '../messages/store/tables/tracking.entities.js';

export const AUDIT_ACTIONS = [
  'WITHDRAWN',
  'ERASED',
  'RESCANNED',
  'SUSPENDED',
  'RESUMED',
  'QUOTA_SET',
  'CLOSED',
  'REOPENED',
  'TYPES_SET',
  'DESCRIBED',
  'EXTENDED',
  'REDELIVERED',
] as const;
export type AuditAction = (typeof AUDIT_ACTIONS)[number];
const action: Column<AuditAction> = { type: 'text' };

const AUDIT_ENTRY = {
  id: { ...primary(counter), insert: false },
  at: time,
  action,
  subject: text,
  name: optional(text),
  bpId: text,
  direction: optional(direction),
  messageId: optional(uuid),
  maxInboundBytes: optional(amount),
  messageTypes: optional(texts),
  until: optional(time),
  copyId: optional(uuid),
  /** The subject that has put the entry back after a restore. */
  restoredBy: optional(text),
  logged: flag,
};
export type AuditEntry = RowOf<typeof AUDIT_ENTRY>;
export type NewAuditEntry = Pick<AuditEntry, 'action' | 'subject' | 'bpId'> &
  Partial<Omit<AuditEntry, 'id' | 'logged'>>;
export const AuditEntity = entity('audit_entry', AUDIT_ENTRY);
