import { readStatement, writeStatement, type Database, type Statement } from '@waypost/database';
import type { Backlog } from '../../../backlog-metrics.js';
import { firstEntries, type FeedEntry } from '../listing/feed.repository.js';
import { backlogOf } from '../tables/backlog.js';
import { timeOf, type TimeByType } from '../tables/times-by-type.js';
import { Outbox } from './outbox.js';

const HALF_RETENTION = `${timeOf('$3', 'message_type')} / 2`;

/**
 * An event that comes late must not name a message that has just vanished, so such a message gets more time.
 * The position moves only if it still holds the event that was sent (`$4`), which a failover may have lost meanwhile.
 */
const ACKNOWLEDGE = writeStatement<
  [
    position: string | undefined,
    messageIds: string[],
    retention: TimeByType,
    eventId: string | undefined,
    event: string,
  ]
>(
  'acknowledge-received-events',
  `
  WITH extended AS (
    UPDATE inbound_message SET expires_at = now() + ${HALF_RETENTION}
    WHERE message_id = ANY (ARRAY(
      SELECT message_id FROM inbound_message WHERE message_id = ANY ($2) AND swept IS NOT TRUE AND expires_at - ${HALF_RETENTION} < now()
      ORDER BY bp_id, message_id FOR UPDATE))
  )
  UPDATE relay SET position = greatest(position, $1)
  WHERE event = $5 AND EXISTS (SELECT FROM feed_entry WHERE position = $1 AND event_id = $4)`,
);

type ReceivedEvent = 'received' | 'received_avro';

function statementsFor(event: ReceivedEvent): {
  take: Statement<[limit: number], FeedEntry>;
  backlog: Statement<[], Backlog>;
} {
  const [name, unrelayed] = [
    `${event.replace('_', '-')}-events`,
    `position > (SELECT position FROM relay WHERE event = '${event}')`,
  ];
  return {
    take: readStatement(`take-${name}`, firstEntries(unrelayed)),
    backlog: backlogOf(name, `feed_entry WHERE ${unrelayed}`, 'announced_at'),
  };
}

const STATEMENTS = { received: statementsFor('received'), received_avro: statementsFor('received_avro') };

/** The inbound feed, read from the relay's stored position. */
export class ReceivedOutbox extends Outbox<FeedEntry> {
  constructor(
    override readonly event: ReceivedEvent,
    database: Database,
    private readonly retention: TimeByType,
  ) {
    super(event, database, event === 'received_avro' ? 'feed' : undefined);
  }

  take(limit: number): Promise<FeedEntry[]> {
    return this.database.run(STATEMENTS[this.event].take, limit);
  }

  acknowledge(entries: FeedEntry[]): Promise<unknown> {
    const [last, ids] = [entries.at(-1), entries.map(({ messageId }) => messageId)];
    return this.database.run(ACKNOWLEDGE, last?.position, ids, this.retention, last?.eventId, this.event);
  }

  async backlog(): Promise<Backlog | undefined> {
    return (await this.database.run(STATEMENTS[this.event].backlog))[0];
  }
}
