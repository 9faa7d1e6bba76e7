import { Inject, Injectable } from '@nestjs/common';
import { Database, statement } from '@waypost/database';
import type { ScanStatus } from '@waypost/kafka';
import { SETTINGS } from '@waypost/service';
import { INBOUND_AVAILABLE, milliseconds } from '../mailbox/availability.js';
import { PAYLOAD_COLUMNS, type Payload } from '../payloads/payload.js';
import type { Settings } from '../settings.js';

/** A replica's right to give the verdict on a message. A rescan, or a later claim, ends it. */
export interface Claim extends Payload {
  messageId: string;
  claim: string;
  failures: number;
}

/** A claim that is not renewed runs out, and another replica takes the message. */
const CLAIM_ENDS = `now() + interval '15 seconds'`;

const CLAIM = statement<Claim>(`
  UPDATE inbound_message m SET scan_claim = gen_random_uuid(), scan_due_at = ${CLAIM_ENDS}
  WHERE message_id = ANY (ARRAY(
    SELECT message_id FROM inbound_message WHERE (payload_key IS NULL) = $2 AND scan_due_at <= now()
    ORDER BY scan_due_at LIMIT $1 FOR UPDATE SKIP LOCKED))
  RETURNING message_id AS "messageId", scan_claim AS claim, scan_failures AS failures, ${PAYLOAD_COLUMNS}`);

const RENEW = statement(
  `UPDATE inbound_message SET scan_due_at = ${CLAIM_ENDS} WHERE message_id = $1 AND scan_claim = $2`,
);

const POSTPONE = statement(`
  UPDATE inbound_message SET scan_claim = NULL, scan_due_at = now() + ${milliseconds('$3')}, scan_failures = $4
  WHERE message_id = $1 AND scan_claim = $2`);

/** The message takes its place in the feed now, under the feed's lock, behind all that were announced meanwhile. */
const announcement = (condition: string): string => `
  WITH locked AS (
    UPDATE feed SET last_position = last_position + 1 WHERE id RETURNING last_position
  ), decided AS (
    UPDATE inbound_message m
    SET scan_status = $2, scan_due_at = NULL, scan_claim = NULL, scan_failures = 0,
      threat_found = $2 = 'THREATS_FOUND' OR (threat_found AND $2 <> 'NO_THREATS_FOUND'),
      expires_at = clock_timestamp() + ${milliseconds('$3')}, feed_positions = last_position || feed_positions
    FROM locked WHERE message_id = $1 AND ${condition}
    RETURNING last_position, message_id, bp_id, message_type, scan_status
  )
  INSERT INTO feed_entry (position, message_id, bp_id, message_type, scan_status) SELECT * FROM decided RETURNING position`;

const DECIDE = statement<object>(announcement('scan_claim = $4'));
/** Only a clean verdict clears a threat: a rescan that is pending or has failed does not. */
const RELEASE = statement<object>(
  announcement(`scan_status IN ('SCAN_PENDING', 'SCAN_FAILED') AND NOT threat_found AND ${INBOUND_AVAILABLE}`),
);

const RESCAN = statement<object>(`
  UPDATE inbound_message m
  SET scan_status = 'SCAN_PENDING', scan_due_at = now(), scan_claim = NULL, scan_failures = 0, expires_at = NULL
  WHERE message_id = $1 AND ${INBOUND_AVAILABLE} RETURNING message_id`);

const BACKLOG = statement<{ size: number; age: number }>(`
  SELECT count(*)::int AS size, coalesce(extract(epoch FROM now() - min(received_at)), 0)::float8 AS age
  FROM inbound_message WHERE scan_due_at IS NOT NULL`);

@Injectable()
export class ScanRepository {
  private readonly retention: number;

  constructor(
    @Inject(SETTINGS) settings: Settings,
    private readonly database: Database,
  ) {
    this.retention = settings.messageexchange.retention;
  }

  claimDue(limit: number, inline: boolean): Promise<Claim[]> {
    return this.database.run(CLAIM, [limit, inline]);
  }

  async renew({ messageId, claim }: Claim): Promise<void> {
    await this.database.run(RENEW, [messageId, claim]);
  }

  async postpone({ messageId, claim }: Claim, delayMs: number, failures: number): Promise<void> {
    await this.database.run(POSTPONE, [messageId, claim, delayMs, failures]);
  }

  /** Whether the claim still held, and the verdict is announced. */
  async decide({ messageId, claim }: Claim, status: ScanStatus): Promise<boolean> {
    return (await this.database.run(DECIDE, [messageId, status, this.retention, claim])).length > 0;
  }

  /** Whether the message was pending or failed, and is now announced as not scanned. */
  async release(messageId: string): Promise<boolean> {
    return (await this.database.run(RELEASE, [messageId, 'NOT_SCANNED', this.retention])).length > 0;
  }

  /** Whether there is such a message. */
  async markPending(messageId: string): Promise<boolean> {
    return (await this.database.run(RESCAN, [messageId])).length > 0;
  }

  async backlog(): Promise<{ size: number; age: number } | undefined> {
    return (await this.database.run(BACKLOG))[0];
  }
}
