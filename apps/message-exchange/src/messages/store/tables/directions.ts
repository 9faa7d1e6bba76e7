import type { EntitySchema } from 'typeorm';
import { INBOUND_AVAILABLE, OUTBOUND_AVAILABLE } from './availability.js';
import { InboundEntity, OutboundEntity } from './message.entities.js';

export const DIRECTIONS = ['outbound', 'inbound'] as const;
export type Direction = (typeof DIRECTIONS)[number];

/** Who does something, as the token says. */
export interface Actor {
  subject: string;
  name?: string;
}

export interface Addressed {
  bpId: string;
  messageId: string;
}

/** An inbound id is unique by itself, so its partner may be left out. */
export type MessageKey =
  | { direction: Direction; messageId: string; bpId: string }
  | { direction: 'inbound'; messageId: string; bpId?: undefined };

/** Where the two message tables differ, as SQL about a row `m`. */
interface MessageTable {
  entity: EntitySchema;
  name: string;
  /** The table that lists its rows by status. */
  byStatus: string;
  storedAt: string;
  /** With the id, this column identifies a row. */
  owner: string;
  bpId: string;
  /** The value of `owner` for a partner. */
  ownerOf: (bpId: string) => string;
  available: string;
}

export const TABLES: Record<Direction, MessageTable> = {
  outbound: {
    entity: OutboundEntity,
    name: 'outbound_message',
    byStatus: 'outbound_status',
    storedAt: 'sent_at',
    owner: 'mailbox_id',
    bpId: '(SELECT bp_id FROM mailbox_name WHERE id = m.mailbox_id)',
    ownerOf: (bpId) => `(SELECT id FROM mailbox_name box WHERE box.bp_id = ${bpId})`,
    available: OUTBOUND_AVAILABLE,
  },
  inbound: {
    entity: InboundEntity,
    name: 'inbound_message',
    byStatus: 'inbound_status',
    storedAt: 'received_at',
    owner: 'bp_id',
    bpId: 'm.bp_id',
    ownerOf: (bpId) => bpId,
    available: INBOUND_AVAILABLE,
  },
};

export function perDirection<Value>(make: (direction: Direction) => Value): Record<Direction, Value> {
  return { outbound: make('outbound'), inbound: make('inbound') };
}

export function ofPartner(direction: Direction, bpId: string): string {
  const { owner, ownerOf } = TABLES[direction];
  return `m.${owner} = ${ownerOf(bpId)}`;
}
