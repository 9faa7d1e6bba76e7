import { Inject, Injectable } from '@nestjs/common';
import { Batcher } from '@waypost/concurrency';
import { Database, readStatement, writeStatement } from '@waypost/database';
import { SETTINGS } from '@waypost/service';
import type { Settings } from '../../../settings.js';
import { ofPartner, perDirection, TABLES, type Actor, type Addressed, type Direction } from '../tables/directions.js';
import { changesStatus, statusAfter, transition, type Moved } from '../tables/status-transition.js';
import { receiptWithinOf, timeOf, type TimeByType } from '../tables/times-by-type.js';

export interface Receipt {
  outcome: 'ACKNOWLEDGED' | 'REJECTED';
  reason?: string;
  /** In lower case. */
  sha256?: string;
}

/** A message, and who has downloaded or answered it. */
export type Handled = Addressed & Actor;

export interface DownloadStart extends Addressed {
  askedBytes: number;
}

/** Locks those messages of the list `$1` that meet the condition. `fields` are the list's, beside the key. */
function listed(direction: Direction, fields: string, condition: string): string {
  const { name, owner } = TABLES[direction];
  return `json_to_recordset($1) AS given ("bpId" text, "messageId" uuid${fields}), ${name} m
    WHERE m.message_id = "messageId" AND ${ofPartner(direction, '"bpId"')} AND ${condition}
    ORDER BY m.${owner}, m.message_id FOR UPDATE OF m`;
}

/** A withdrawal locks the same row and sweeps it, so whichever comes second finds that it is too late. */
const START = perDirection((direction) => {
  const { name, owner } = TABLES[direction];
  return writeStatement<[starts: string], Addressed>(
    `start-${direction}-downloads`,
    `
    WITH target AS (SELECT m.${owner} AS owner, given.* FROM ${listed(direction, ', "askedBytes" bigint', 'NOT swept')})
    UPDATE ${name} m SET download_started = true, asked_bytes = greatest(asked_bytes, "askedBytes")
    FROM target WHERE m.${owner} = owner AND m.message_id = "messageId"
    RETURNING "bpId", "messageId"`,
  );
});

const FINISH = perDirection((direction) => {
  const target = listed(direction, ', subject text, name text', 'downloaded_at IS NULL AND download_started');
  const set = `downloaded_at = now(), downloaded_by = subject, downloaded_by_name = name,
    receipt_due_at = now() + ${timeOf('$2', 'm.message_type')}, status = ${statusAfter(direction, 'download')}`;
  return writeStatement<[messages: string, receiptWithin: TimeByType], Moved>(
    `finish-${direction}-downloads`,
    `WITH ${transition(direction, target, set, ['subject', 'name'])} SELECT status FROM moved`,
  );
});

const ANSWER = perDirection((direction) => {
  const fits = `(given.sha256 IS NULL OR m.sha256 = decode(given.sha256, 'hex'))`;
  const allowed = `CASE outcome WHEN 'ACKNOWLEDGED' THEN ${changesStatus(direction, 'acknowledge')}
    ELSE ${changesStatus(direction, 'reject')} END`;
  const target = listed(
    direction,
    ', subject text, name text, outcome text, reason text, sha256 text',
    `${allowed} AND ${fits}`,
  );
  const set = `status = target.outcome, reason = target.why, answered_at = now(), answered_by = subject, answered_by_name = name,
    digest_confirmed = CASE WHEN confirms THEN true END`;
  return writeStatement<[receipts: string], Addressed & Moved>(
    `answer-${direction}`,
    `
    WITH ${transition(direction, target, set, ['subject', 'name', 'outcome', 'given.reason AS why', 'given.sha256 IS NOT NULL AS confirms'])}
    SELECT partner AS "bpId", message_id AS "messageId", status FROM moved`,
  );
});

const CONFIRM = perDirection((direction) =>
  writeStatement<[bpId: string, messageId: string]>(
    `confirm-${direction}-digest`,
    `
    UPDATE ${TABLES[direction].name} m SET digest_confirmed = true WHERE ${ofPartner(direction, '$1')} AND message_id = $2`,
  ),
);

/** Takes back what a download asked for (`$3`) and was not sent (`$4`), unless another one has changed that number since. */
const BREAK_OFF = perDirection((direction) =>
  writeStatement<[bpId: string, messageId: string, askedBytes: number | undefined, sentBytes: number]>(
    `break-off-${direction}-download`,
    `
    UPDATE ${TABLES[direction].name} m SET asked_bytes = CASE WHEN asked_bytes = $3 THEN $4 ELSE greatest(asked_bytes, $4) END
    WHERE ${ofPartner(direction, '$1')} AND message_id = $2 AND asked_bytes IS NOT NULL AND downloaded_at IS NULL`,
  ),
);

const MARK_DAMAGE = perDirection((direction) =>
  writeStatement<[bpId: string, messageId: string, damaged: boolean]>(
    `mark-${direction}-damage`,
    `
    UPDATE ${TABLES[direction].name} m SET damaged = $3 WHERE ${ofPartner(direction, '$1')} AND message_id = $2`,
  ),
);

const ERASED = perDirection((direction) =>
  readStatement<[messages: string], Addressed>(
    `erased-${direction}`,
    `
    SELECT "bpId", "messageId" FROM json_to_recordset($1) AS given ("bpId" text, "messageId" uuid), LATERAL (
      SELECT erased_at FROM ${TABLES[direction].name} m WHERE message_id = "messageId" AND ${ofPartner(direction, '"bpId"')} LIMIT 1) m
    WHERE erased_at IS NOT NULL`,
  ),
);

export const identityOf = ({ bpId, messageId }: Addressed): string => messageId + bpId;

/** Records what receivers do with messages. Changes of status commit one after the other, so requests share them. */
@Injectable()
export class DeliveryRepository {
  private readonly starts: Record<Direction, Batcher<DownloadStart, boolean>>;
  private readonly receipts: Record<Direction, Batcher<Handled & Receipt, Moved[] | undefined>>;
  private readonly receiptWithin: TimeByType;

  constructor(
    @Inject(SETTINGS) { messageexchange }: Settings,
    private readonly database: Database,
  ) {
    this.receiptWithin = receiptWithinOf(messageexchange);
    this.starts = perDirection((direction) => database.batcher((batch) => this.startAll(direction, batch)));
    this.receipts = perDirection((direction) => database.batcher((batch) => this.answerAll(direction, batch)));
  }

  /** Whether the message is still there, and can no longer be withdrawn. */
  startDownload(direction: Direction, start: DownloadStart): Promise<boolean> {
    return this.starts[direction].submit(start);
  }

  async breakOff(
    direction: Direction,
    { bpId, messageId }: Addressed,
    askedBytes: number | undefined,
    sentBytes: number,
  ): Promise<void> {
    await this.database.run(BREAK_OFF[direction], bpId, messageId, askedBytes, sentBytes);
  }

  finishDownloads(direction: Direction, messages: Handled[]): Promise<Moved[]> {
    return this.database.run(FINISH[direction], JSON.stringify(messages), this.receiptWithin);
  }

  /** Changes nothing if the message cannot take a receipt, has one, or has another digest. */
  async answer(direction: Direction, message: Handled, receipt: Receipt): Promise<Moved[]> {
    return (
      (await this.receipts[direction].submit({ ...message, ...receipt })) ?? this.answer(direction, message, receipt)
    );
  }

  /** For a repeated receipt that has the digest, which the first one lacked. */
  async confirmDigest(direction: Direction, { bpId, messageId }: Addressed): Promise<void> {
    await this.database.run(CONFIRM[direction], bpId, messageId);
  }

  async markDamage(direction: Direction, { bpId, messageId }: Addressed, damaged: boolean): Promise<void> {
    await this.database.run(MARK_DAMAGE[direction], bpId, messageId, damaged);
  }

  /** Those of the messages that have been erased. */
  erasedAmong(direction: Direction, messages: Addressed[]): Promise<Addressed[]> {
    return this.database.run(ERASED[direction], JSON.stringify(messages, ['bpId', 'messageId']));
  }

  /** Of receipts for one message only the first is offered. If that one is refused, the others get no result and try again. */
  private async answerAll(direction: Direction, batch: (Handled & Receipt)[]): Promise<(Moved[] | undefined)[]> {
    const first = new Map(batch.toReversed().map((receipt) => [identityOf(receipt), receipt]));
    const rows = await this.database.run(ANSWER[direction], JSON.stringify([...first.values()]));
    const moved = new Map(rows.map((row) => [identityOf(row), row]));
    return batch.map((receipt) => {
      const [row, isFirst] = [moved.get(identityOf(receipt)), first.get(identityOf(receipt)) === receipt];
      if (isFirst) return row ? [row] : [];
      return row && [];
    });
  }

  /** Of starts for one message, the one that asks for the most is offered. */
  private async startAll(direction: Direction, batch: DownloadStart[]): Promise<boolean[]> {
    const furthest = new Map(
      batch.toSorted((a, b) => a.askedBytes - b.askedBytes).map((start) => [identityOf(start), start]),
    );
    const rows = await this.database.run(START[direction], JSON.stringify([...furthest.values()]));
    const started = new Set(rows.map(identityOf));
    return batch.map((message) => started.has(identityOf(message)));
  }
}
