import { Inject, Injectable } from '@nestjs/common';
import { Database, writeStatement } from '@waypost/database';
import { SETTINGS } from '@waypost/service';
import type { Settings } from '../../../settings.js';
import { ofPartner, perDirection, TABLES, type Actor, type Addressed, type Direction } from '../tables/directions.js';

type Values = [
  bpId: string,
  messageId: string,
  until: Date,
  subject: string | undefined,
  name: string | undefined,
  revives: boolean,
];
export type ExtensionOutcome = 'gone' | 'earlier' | 'kept';

/** A message that waits for its scan has no expiry, and gets this one with its verdict. Times are compared as clients see them. */
const EXTEND = perDirection((direction) => {
  const { name, owner, available } = TABLES[direction];
  return writeStatement<Values, { outcome: ExtensionOutcome }>(
    `extend-${direction}`,
    `
    WITH target AS (
      SELECT m.${owner} AS owner, (${available} OR $6 AND NOT swept) AS available,
        date_trunc('milliseconds', greatest(expires_at, kept_until, now())) AS present
      FROM ${name} m WHERE ${ofPartner(direction, '$1')} AND message_id = $2 FOR UPDATE OF m
    ), extended AS (
      UPDATE ${name} m SET kept_until = $3, expires_at = CASE WHEN expires_at IS NOT NULL THEN $3::timestamptz END
      FROM target WHERE m.${owner} = owner AND message_id = $2 AND available AND present < $3
      RETURNING message_id
    ), audited AS (
      INSERT INTO audit_entry (action, subject, name, direction, bp_id, message_id, until)
      SELECT 'EXTENDED', $4, $5, '${direction}', $1, message_id, $3 FROM extended WHERE $4::text IS NOT NULL
    )
    SELECT CASE WHEN NOT available THEN 'gone' WHEN $3 < present THEN 'earlier' ELSE 'kept' END AS outcome FROM target`,
  );
});

@Injectable()
export class ExtensionRepository {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly database: Database,
  ) {}

  /**
   * Without an actor, the caller writes the audit entry.
   * A replica that is restoring also extends a message that has expired and still has its payload, since nobody polls meanwhile.
   */
  async extend(
    direction: Direction,
    { bpId, messageId }: Addressed,
    until: Date,
    actor?: Actor,
  ): Promise<ExtensionOutcome> {
    const [row] = await this.database.run(
      EXTEND[direction],
      bpId,
      messageId,
      until,
      actor?.subject,
      actor?.name,
      this.settings.messageexchange.restoring,
    );
    return row?.outcome ?? 'gone';
  }
}
