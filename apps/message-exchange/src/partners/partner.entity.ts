import { amount, entity, flag, optional, primary, text, time, type RowOf } from '../messages/store/tables/columns.js';

const PARTNER = { bpId: primary(text), suspended: flag, maxInboundBytes: optional(amount), lastPollAt: optional(time) };
export type Partner = RowOf<typeof PARTNER>;
export const PartnerEntity = entity('partner', PARTNER);
