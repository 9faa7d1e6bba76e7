import { Inject, Injectable } from '@nestjs/common';
import { Database, indexedStatement } from '@waypost/database';
import { SETTINGS } from '@waypost/service';
import type { Settings } from '../../settings.js';
import { Batcher } from './batcher.js';
import { perDirection, TABLES, type Direction } from './directions.js';
import type { Status } from './message.entities.js';
import { isWaiting, transition } from './status-transition.js';

export interface Addressed {
  bpId: string;
  messageId: string;
}

export interface Receipt {
  outcome: 'ACKNOWLEDGED' | 'REJECTED';
  reason?: string;
}

/** A message whose status has changed. */
export interface Moved {
  status: Status;
}

/** Locks those messages of the list `$1` that meet the condition. */
function listed(direction: Direction, condition: string): string {
  const { name, owner, ofPartner } = TABLES[direction];
  return `json_to_recordset($1) AS given ("bpId" text, "messageId" uuid, outcome text, reason text), ${name} m
    WHERE m.message_id = "messageId" AND ${ofPartner('"bpId"')} AND ${condition}
    ORDER BY m.${owner}, m.message_id FOR UPDATE OF m`;
}

/** A withdrawal locks the same row and sweeps it, so whichever comes second finds that it is too late. */
const START = perDirection((direction) => {
  const { name, owner, bpId } = TABLES[direction];
  return indexedStatement<Addressed>(`
    WITH target AS (SELECT m.${owner} AS owner, m.message_id AS id FROM ${listed(direction, 'NOT swept')})
    UPDATE ${name} m SET download_started = true FROM target WHERE m.${owner} = owner AND m.message_id = id
    RETURNING ${bpId} AS "bpId", m.message_id AS "messageId"`);
});

/** A download may end after its message has expired, and then corrects that status. */
const FINISH = perDirection((direction) =>
  indexedStatement<Moved>(`
    WITH ${transition(
      direction,
      listed(direction, 'downloaded_at IS NULL AND download_started'),
      `downloaded_at = now(),
       status = CASE WHEN ${isWaiting()} OR status IN ('UNKNOWN', 'EXPIRED') THEN 'DOWNLOADED' ELSE status END`,
    )}
    SELECT status FROM moved`),
);

/** What was downloaded can still be answered after it has expired, even if a crash kept the download's end from us. */
const ANSWER = perDirection((direction) => {
  const unblocked = direction === 'inbound' ? `scan_status IN ('NOT_SCANNED', 'NO_THREATS_FOUND')` : 'true';
  const open = `(status IN ('DOWNLOADED', 'UNKNOWN') OR ${isWaiting()} AND ${TABLES[direction].available}
    OR download_started AND (${isWaiting()} OR status = 'EXPIRED'))`;
  const target = listed(direction, `${open} AND ${unblocked} AND erased_at IS NULL`);
  const set = 'status = target.outcome, reason = target.why, answered_at = now()';
  return indexedStatement<Addressed & Moved>(`
    WITH ${transition(direction, target, set, ['given.outcome', 'given.reason AS why'])}
    SELECT partner AS "bpId", message_id AS "messageId", status FROM moved`);
});

export const DELIVERY_BATCHES = { maxItems: 128, concurrency: 2 };

const identityOf = ({ bpId, messageId }: Addressed): string => messageId + bpId;

/** Records what receivers do with messages. Changes of status commit one after the other, so requests share them. */
@Injectable()
export class DeliveryRepository {
  private readonly starts: Record<Direction, Batcher<Addressed, boolean>>;
  private readonly receipts: Record<Direction, Batcher<Addressed & Receipt, Moved[]>>;

  constructor(
    @Inject(SETTINGS) { datasource }: Settings,
    private readonly database: Database,
  ) {
    const limits = { ...DELIVERY_BATCHES, maxWaitMs: datasource.timeout };
    this.starts = perDirection((direction) => new Batcher((batch) => this.startAll(direction, batch), limits));
    this.receipts = perDirection((direction) => new Batcher((batch) => this.answerAll(direction, batch), limits));
  }

  /** Whether the message is still there, and can no longer be withdrawn. */
  startDownload(direction: Direction, { bpId, messageId }: Addressed): Promise<boolean> {
    return this.starts[direction].submit({ bpId, messageId });
  }

  finishDownloads(direction: Direction, messages: Addressed[]): Promise<Moved[]> {
    return this.database.run(FINISH[direction], [JSON.stringify(messages)]);
  }

  /** Changes nothing if the message cannot take a receipt, or has one. */
  answer(direction: Direction, { bpId, messageId }: Addressed, { outcome, reason }: Receipt): Promise<Moved[]> {
    return this.receipts[direction].submit({ bpId, messageId, outcome, reason });
  }

  /** Of receipts for one message only the first is offered. The others then find it answered, as if they had come later. */
  private async answerAll(direction: Direction, batch: (Addressed & Receipt)[]): Promise<Moved[][]> {
    const first = new Map(batch.toReversed().map((receipt) => [identityOf(receipt), receipt]));
    const rows = await this.database.run(ANSWER[direction], [JSON.stringify([...first.values()])]);
    const moved = new Map(rows.map((row) => [first.get(identityOf(row)), [row]]));
    return batch.map((receipt) => moved.get(receipt) ?? []);
  }

  private async startAll(direction: Direction, batch: Addressed[]): Promise<boolean[]> {
    const rows = await this.database.run(START[direction], [JSON.stringify(batch)]);
    const started = new Set(rows.map(identityOf));
    return batch.map((message) => started.has(identityOf(message)));
  }
}
