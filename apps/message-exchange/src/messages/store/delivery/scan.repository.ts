import { Inject, Injectable } from '@nestjs/common';
import { Batcher } from '@waypost/concurrency';
import { Database, fromNow, writeStatement, type Statement } from '@waypost/database';
import type { ScanStatus } from '@waypost/kafka';
import { SETTINGS } from '@waypost/service';
import type { Backlog } from '../../../backlog-metrics.js';
import type { Settings } from '../../../settings.js';
import type { ScanFailure, ScanVerdict } from '../../scan-status.js';
import { INBOUND_AVAILABLE } from '../tables/availability.js';
import { backlogOf } from '../tables/backlog.js';
import { integer, select, text, uuid, type RowOf } from '../tables/columns.js';
import { ID, InboundEntity, PAYLOAD, PROGRESS, TRACE } from '../tables/message.entities.js';
import { statusAfter, transition, type Moved } from '../tables/status-transition.js';
import { retentionOf, timeOf, type TimeByType } from '../tables/times-by-type.js';

const CLAIMED = {
  ...ID,
  ...PAYLOAD,
  ...TRACE,
  bpId: text,
  damaged: PROGRESS.damaged,
  scanClaim: uuid,
  scanFailures: integer,
};
/** A replica's right to give the verdict on a message. A rescan, or a later claim, ends it. */
export type ScanClaim = RowOf<typeof CLAIMED>;

/** A claim that is not renewed runs out, and another replica takes the message. */
const claimEnd = fromNow(15_000);

const CLAIM = writeStatement<[limit: number, inline: boolean], ScanClaim>(
  'claim-scans',
  `
  UPDATE inbound_message m SET scan_claim = gen_random_uuid(), scan_due_at = ${claimEnd()}
  WHERE message_id = ANY (ARRAY(
    SELECT message_id FROM inbound_message WHERE (payload_key IS NULL) = $2 AND scan_due_at <= now()
    ORDER BY scan_due_at LIMIT $1 FOR UPDATE SKIP LOCKED))
  RETURNING ${select(CLAIMED)}`,
);

const STATUS_AFTER_VERDICT = `CASE WHEN verdict IN ('THREATS_FOUND', 'SCAN_FAILED') THEN ${statusAfter('inbound', 'block')}
  ELSE ${statusAfter('inbound', 'unblock')} END`;

interface Verdict {
  messageId: string;
  verdict: ScanStatus;
  found?: string;
  failure?: ScanFailure;
  claim?: string;
}

type Announced = { claim: string | null; moved: Moved[] };

/** Each message of `$1` takes its place in the feed now, under the feed's lock, behind all that were announced meanwhile. */
const announcement = (
  name: string,
  condition: string,
): Statement<[verdicts: string, retention: TimeByType], Announced> =>
  writeStatement(
    name,
    `
  WITH locked AS (
    UPDATE feed SET last_position = last_position + json_array_length($1) WHERE id
    RETURNING last_position - json_array_length($1) AS before
  ), ${transition(
    'inbound',
    `locked, ROWS FROM (json_to_recordset($1) AS ("messageId" uuid, verdict text, found text, failure text, claim uuid)) WITH ORDINALITY AS given,
     inbound_message m WHERE message_id = "messageId" AND ${condition} ORDER BY m.bp_id, m.message_id FOR UPDATE OF m`,
    `scan_status = verdict, scan_failure = failure, scan_due_at = NULL, scan_claim = NULL, scan_failures = 0, status = ${STATUS_AFTER_VERDICT},
     threat_found = verdict = 'THREATS_FOUND' OR (threat_found AND verdict <> 'NO_THREATS_FOUND'),
     threat = CASE WHEN verdict <> 'NO_THREATS_FOUND' THEN coalesce(found, threat) END,
     expires_at = greatest(clock_timestamp() + ${timeOf('$2', 'm.message_type')}, kept_until),
     feed_positions = place || feed_positions`,
    ['verdict', 'found', 'failure', 'claim', 'before + ordinality AS place'],
  )}, announced AS (
    INSERT INTO feed_entry (position, message_id, bp_id, message_type, scan_status)
    SELECT feed_positions[1], message_id, partner, message_type, scan_status FROM changed
  )
  SELECT claim, ARRAY(SELECT json_build_object('status', status) FROM moved WHERE message_id = id) AS moved
  FROM target`,
  );

const DECIDE = announcement('decide-scans', 'scan_claim = claim');
/** Only a clean verdict clears a threat: a rescan that is pending or has failed does not. */
const RELEASE = announcement(
  'release-unscanned',
  `scan_status IN ('SCAN_PENDING', 'SCAN_FAILED') AND NOT threat_found AND ${INBOUND_AVAILABLE}`,
);

const BACKLOG = backlogOf('scan', 'inbound_message WHERE scan_due_at IS NOT NULL', 'received_at');

@Injectable()
export class ScanRepository {
  private readonly retention: TimeByType;
  /** Announcements commit one after the other, so verdicts share them. */
  private readonly verdicts: Batcher<Verdict, Moved[] | undefined>;

  constructor(
    @Inject(SETTINGS) { messageexchange }: Settings,
    private readonly database: Database,
  ) {
    this.retention = retentionOf(messageexchange);
    this.verdicts = database.batcher(
      async (batch) => {
        const rows = await database.run(DECIDE, JSON.stringify(batch), this.retention);
        return batch.map(({ claim }) => rows.find((row) => row.claim === claim)?.moved);
      },
      { concurrency: 1 },
    );
  }

  claimDue(limit: number, inline: boolean): Promise<ScanClaim[]> {
    return this.database.run(CLAIM, limit, inline);
  }

  async renew({ messageId, scanClaim }: ScanClaim): Promise<void> {
    await this.database.write((manager) =>
      manager.update(InboundEntity, { messageId, scanClaim }, { scanDueAt: claimEnd }),
    );
  }

  async postpone({ messageId, scanClaim }: ScanClaim, delayMs: number, scanFailures: number): Promise<void> {
    const later = { scanClaim: null, scanDueAt: fromNow(delayMs), scanFailures };
    await this.database.write((manager) => manager.update(InboundEntity, { messageId, scanClaim }, later));
  }

  /** Announces the verdict. Gives nothing if the claim no longer held. */
  decide({ messageId, scanClaim }: ScanClaim, { status, threat, failure }: ScanVerdict): Promise<Moved[] | undefined> {
    return this.verdicts.submit({ messageId, verdict: status, found: threat, failure, claim: scanClaim });
  }

  /** Announces the message as not scanned. Gives nothing unless it was pending or failed. */
  async release(messageId: string): Promise<Moved[] | undefined> {
    const given: Verdict[] = [{ messageId, verdict: 'NOT_SCANNED' }];
    return (await this.database.run(RELEASE, JSON.stringify(given), this.retention))[0]?.moved;
  }

  /** Whether there is such a message. */
  async markPending(messageId: string): Promise<boolean> {
    const { affected } = await this.database.write((manager) =>
      manager
        .createQueryBuilder()
        .update(InboundEntity)
        .set({ scanStatus: 'SCAN_PENDING', scanDueAt: fromNow(0), scanClaim: null, scanFailures: 0, expiresAt: null })
        .where({ messageId })
        .andWhere(INBOUND_AVAILABLE)
        .execute(),
    );
    return affected === 1;
  }

  async backlog(): Promise<Backlog | undefined> {
    return (await this.database.run(BACKLOG))[0];
  }
}
