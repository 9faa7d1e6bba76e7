import { Injectable } from '@nestjs/common';
import { Batcher } from '@waypost/concurrency';
import { Database, readStatement, writeStatement } from '@waypost/database';
import { ofPartner, perDirection, TABLES, type Addressed, type Direction } from '../tables/directions.js';
import { changesStatus, statusAfter, transition, type Moved } from '../tables/status-transition.js';

export interface Receipt {
  outcome: 'ACKNOWLEDGED' | 'REJECTED';
  reason?: string;
}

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
  const target = listed(direction, '', 'downloaded_at IS NULL AND download_started');
  const set = `downloaded_at = now(), status = ${statusAfter(direction, 'download')}`;
  return writeStatement<[messages: string], Moved>(
    `finish-${direction}-downloads`,
    `WITH ${transition(direction, target, set)} SELECT status FROM moved`,
  );
});

const ANSWER = perDirection((direction) => {
  const allowed = `CASE outcome WHEN 'ACKNOWLEDGED' THEN ${changesStatus(direction, 'acknowledge')}
    ELSE ${changesStatus(direction, 'reject')} END`;
  const target = listed(direction, ', outcome text, reason text', allowed);
  const set = 'status = target.outcome, reason = target.why, answered_at = now()';
  return writeStatement<[receipts: string], Addressed & Moved>(
    `answer-${direction}`,
    `
    WITH ${transition(direction, target, set, ['given.outcome', 'given.reason AS why'])}
    SELECT partner AS "bpId", message_id AS "messageId", status FROM moved`,
  );
});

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
  private readonly receipts: Record<Direction, Batcher<Addressed & Receipt, Moved[]>>;

  constructor(private readonly database: Database) {
    this.starts = perDirection((direction) => database.batcher((batch) => this.startAll(direction, batch)));
    this.receipts = perDirection((direction) => database.batcher((batch) => this.answerAll(direction, batch)));
  }

  /** Whether the message is still there, and can no longer be withdrawn. */
  startDownload(direction: Direction, start: DownloadStart): Promise<boolean> {
    return this.starts[direction].submit(start);
  }

  finishDownloads(direction: Direction, messages: Addressed[]): Promise<Moved[]> {
    return this.database.run(FINISH[direction], JSON.stringify(messages));
  }

  /** Changes nothing if the message cannot take a receipt, or has one. */
  answer(direction: Direction, { bpId, messageId }: Addressed, { outcome, reason }: Receipt): Promise<Moved[]> {
    return this.receipts[direction].submit({ bpId, messageId, outcome, reason });
  }

  /** Those of the messages that have been erased. */
  erasedAmong(direction: Direction, messages: Addressed[]): Promise<Addressed[]> {
    return this.database.run(ERASED[direction], JSON.stringify(messages, ['bpId', 'messageId']));
  }

  /** Of receipts for one message only the first is offered. The others then find it answered, as if they had come later. */
  private async answerAll(direction: Direction, batch: (Addressed & Receipt)[]): Promise<Moved[][]> {
    const first = new Map(batch.toReversed().map((receipt) => [identityOf(receipt), receipt]));
    const rows = await this.database.run(ANSWER[direction], JSON.stringify([...first.values()]));
    const moved = new Map(rows.map((row) => [first.get(identityOf(row)), [row]]));
    return batch.map((receipt) => moved.get(receipt) ?? []);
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
