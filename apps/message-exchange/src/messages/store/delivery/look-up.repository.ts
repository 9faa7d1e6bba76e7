import { Inject, Injectable } from '@nestjs/common';
import { Batcher, CallerKey, FairSlots } from '@waypost/concurrency';
import { Database, readStatement, type Statement } from '@waypost/database';
import { SETTINGS } from '@waypost/service';
import type { Settings } from '../../../settings.js';
import { INBOUND_AVAILABLE, OUTBOUND_AVAILABLE } from '../tables/availability.js';
import { select, text } from '../tables/columns.js';
import { ofPartner, type Addressed } from '../tables/directions.js';
import {
  COPY,
  FILE,
  ID,
  OUTBOUND_DESCRIPTION,
  PAYLOAD,
  PROGRESS,
  scanStatus,
  type InboundMessage,
  type OutboundMessage,
} from '../tables/message.entities.js';
const STORED = { ...ID, ...FILE, ...PAYLOAD, ...PROGRESS };
const WANTED = 'json_to_recordset($1) AS wanted (n int, "bpId" text, "messageId" uuid)';

type Found<Message> = Message & { n: number };

const FIND_OUTBOUND = readStatement<[keys: string], Found<OutboundMessage>>(
  'find-outbound',
  `
  SELECT n, "bpId", ${select({ ...STORED, ...OUTBOUND_DESCRIPTION, ...COPY })}, ${OUTBOUND_AVAILABLE} AS available
  FROM ${WANTED}, LATERAL (
    SELECT * FROM outbound_message m WHERE ${ofPartner('outbound', '"bpId"')} AND message_id = "messageId" LIMIT 1) m`,
);

const FIND_INBOUND = readStatement<[keys: string], Found<InboundMessage>>(
  'find-inbound',
  `
  SELECT n, ${select({ ...STORED, bpId: text, messageType: text, contentType: text, scanStatus })}, ${INBOUND_AVAILABLE} AS available
  FROM ${WANTED}, LATERAL (SELECT * FROM inbound_message WHERE message_id = "messageId" LIMIT 1) m`,
);

/** The most payload that one statement reads from rows. */
const BATCH_BYTES = 2 * 1024 * 1024;
const MOST_IN_BATCH = 64;

/** Finds messages with their payloads, also expired ones. Concurrent look-ups share a statement. */
@Injectable()
export class LookUpRepository {
  private readonly outbound: Batcher<Partial<Addressed>, OutboundMessage | undefined>;
  private readonly inbound: Batcher<Partial<Addressed>, InboundMessage | undefined>;
  /** One caller fills half of a statement at most, so that its queue is not everybody's. */
  private readonly places: FairSlots;

  constructor(@Inject(SETTINGS) { datasource, messageexchange }: Settings, database: Database) {
    const maxItems = Math.min(Math.floor(BATCH_BYTES / messageexchange.storage.maxInlineBytes), MOST_IN_BATCH);
    const batcherOf = <Message>(
      sql: Statement<[string], Found<Message>>,
    ): Batcher<Partial<Addressed>, Message | undefined> =>
      database.batcher<Partial<Addressed>, Message | undefined>(
        async (keys) => {
          const rows = await database.run(sql, JSON.stringify(keys.map((key, n) => ({ n, ...key }))));
          const found = new Map(rows.map((row) => [row.n, row]));
          return keys.map((_, n) => found.get(n));
        },
        { maxItems },
      );
    [this.outbound, this.inbound] = [batcherOf(FIND_OUTBOUND), batcherOf(FIND_INBOUND)];
    this.places = new FairSlots(Infinity, { each: Math.floor(maxItems / 2), longestWaitMs: datasource.timeout });
  }

  findOutbound({ bpId, messageId }: Addressed, caller: CallerKey): Promise<OutboundMessage | undefined> {
    return this.places.run(caller, () => this.outbound.submit({ bpId, messageId }));
  }

  findInbound(messageId: string, caller: CallerKey): Promise<InboundMessage | undefined> {
    return this.places.run(caller, () => this.inbound.submit({ messageId }));
  }
}
