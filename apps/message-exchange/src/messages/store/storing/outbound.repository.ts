import { Inject, Injectable } from '@nestjs/common';
import { Batcher, CallerKey } from '@waypost/concurrency';
import { Database, isLockTimeout, writeStatement } from '@waypost/database';
import { SETTINGS } from '@waypost/service';
import type { Payload } from '../../../payloads/payload.js';
import type { Settings } from '../../../settings.js';
import { COPY, OUTBOUND_DESCRIPTION, type NewOutboundMessage } from '../tables/message.entities.js';
import { PoolShares } from '../tables/pool-shares.js';
import { tallyInserted } from '../tables/status-transition.js';
import { retentionOf, timeOf, type TimeByType } from '../tables/times-by-type.js';
import { CLAIM_PAYLOADS, insertBatch, insertParts, type Insert } from './insert-batch.js';

const { input, columns, values } = insertParts({ ...OUTBOUND_DESCRIPTION, ...COPY });

/**
 * Raising `last_position` locks the mailbox until the commit, so positions become visible in their order and a cursor
 * cannot pass one that is still to come. Mailboxes are locked in the order of their names, which rules out deadlock.
 * It is one statement, so no lock is ever held while the database waits for a replica. It waits for a lock for
 * `$4` milliseconds at most, where 0 is no limit.
 */
const INSERT = writeStatement<
  [messages: string, bytes: Buffer, retention: TimeByType, lockWaitMs: number],
  { n: number }
>(
  'insert-outbound',
  `
  WITH ${input}, locked AS (
    INSERT INTO mailbox (bp_id, last_position)
    SELECT "bpId", count(*) FROM input WHERE (SELECT set_config('lock_timeout', $4, true)) IS NOT NULL
    GROUP BY "bpId" ORDER BY "bpId"
    ON CONFLICT (bp_id) DO UPDATE SET last_position = mailbox.last_position + excluded.last_position
    RETURNING id, bp_id, last_position
  ), placed AS (
    SELECT input.*, id, last_position + 1 - row_number() OVER (PARTITION BY id ORDER BY n DESC) AS position
    FROM input JOIN locked ON bp_id = "bpId" ORDER BY n
  ), inserted AS (
    INSERT INTO outbound_message (mailbox_id, position, sent_at, expires_at, event_order, event_id, avro_event_order, ${columns})
    SELECT id, position, clock_timestamp(), clock_timestamp() + ${timeOf('$3', '"messageType"')},
      CASE WHEN configured THEN nextval('outbound_event_order') END, CASE WHEN configured THEN gen_random_uuid() END,
      CASE WHEN (SELECT configured FROM relay WHERE event = 'sent_avro') THEN nextval('outbound_event_order') END,
      ${values}
    FROM (SELECT *, (SELECT configured FROM relay WHERE event = 'sent') FROM placed) placed
    ON CONFLICT (mailbox_id, message_id) DO NOTHING
    RETURNING mailbox_id, position, payload_key
  ), stored AS (
    SELECT n, "bpId" COLLATE "C" AS bp_id, size FROM placed WHERE (id, position) IN (SELECT mailbox_id, position FROM inserted)
  ), ${CLAIM_PAYLOADS}, ${tallyInserted('outbound', 'stored')}
  SELECT n FROM stored`,
);

/** Which of these mailboxes another transaction holds. */
const LOCKED = writeStatement<[bpIds: string[]], { bpId: string }>(
  'locked-mailboxes',
  `
    SELECT bp_id AS "bpId" FROM mailbox m WHERE bp_id = ANY ($1)
      AND NOT EXISTS (SELECT FROM mailbox WHERE id = m.id FOR NO KEY UPDATE SKIP LOCKED)`,
);

/** How long a statement that serves many partners waits for the mailbox of one. */
const SHARED_LOCK_WAIT_MS = 50;
const SHARED_ATTEMPTS = 2;

type Batch = Insert<NewOutboundMessage>[];

/** Publishes share statements. Those for a mailbox that stays locked wait apart, so that they hold up no others. */
@Injectable()
export class OutboundRepository {
  /** Gives nothing if it met a lock. */
  private readonly shared: Batcher<Batch[number], boolean | undefined>;
  /** For each mailbox that was found locked, until one of its publishes gets through. */
  private readonly apart = new Map<string, Batcher<Batch[number], boolean>>();
  private readonly retention: TimeByType;

  constructor(
    @Inject(SETTINGS) { messageexchange }: Settings,
    private readonly database: Database,
    private readonly shares: PoolShares,
  ) {
    this.retention = retentionOf(messageexchange);
    this.shared = database.batcher((batch) => this.insertUnlessLocked(batch));
  }

  /** Whether the message is now stored and listed. It is not if its id is taken. */
  async insert(message: NewOutboundMessage, payload: Payload): Promise<boolean> {
    for (let attempt = 0; attempt < SHARED_ATTEMPTS && !this.apart.has(message.bpId); attempt++) {
      const stored = await this.shared.submit({ message, payload });
      if (stored !== undefined) return stored;
    }
    return this.setApart(message.bpId)
      .submit({ message, payload })
      .finally(() => this.apart.delete(message.bpId));
  }

  private setApart(bpId: string): Batcher<Batch[number], boolean> {
    const batcher =
      this.apart.get(bpId) ??
      this.database.batcher(
        (batch: Batch) => this.shares.waits.run(CallerKey.partner(bpId), () => this.insertAll(batch, 0)),
        { concurrency: 1 },
      );
    this.apart.set(bpId, batcher);
    return batcher;
  }

  private async insertUnlessLocked(batch: Batch): Promise<(boolean | undefined)[]> {
    const free = batch.filter(({ message }) => !this.apart.has(message.bpId));
    try {
      const stored = free.length > 0 ? await this.insertAll(free, SHARED_LOCK_WAIT_MS) : [];
      return free.length === batch.length ? stored : batch.map((insert) => stored[free.indexOf(insert)]);
    } catch (error) {
      if (!isLockTimeout(error)) throw error;
      const locked = await this.database.run(
        LOCKED,
        free.map(({ message }) => message.bpId),
      );
      for (const { bpId } of locked) this.setApart(bpId);
      return batch.map(() => undefined);
    }
  }

  private insertAll(batch: Batch, lockWaitMs: number): Promise<boolean[]> {
    return insertBatch(
      batch,
      ({ messageId, bpId }) => messageId + bpId,
      (messages, bytes) => this.database.run(INSERT, messages, bytes, this.retention, lockWaitMs),
    );
  }
}
