import {
  amount,
  entity,
  flag,
  optional,
  primary,
  text,
  texts,
  time,
  type RowOf,
} from '../messages/store/tables/columns.js';

const PARTNER = {
  bpId: primary(text),
  name: optional(text),
  contact: optional(text),
  suspended: flag,
  closed: flag,
  /** Without it, the partner may upload any type. */
  messageTypes: optional(texts),
  maxInboundBytes: optional(amount),
  lastPollAt: optional(time),
};
export type Partner = RowOf<typeof PARTNER>;
export const PartnerEntity = entity('partner', PARTNER);
