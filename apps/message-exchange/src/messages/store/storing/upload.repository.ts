import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Database, fromNow, writeStatement } from '@waypost/database';
import { Not, Raw, type EntityManager } from 'typeorm';
import type { Addressed } from '../tables/directions.js';
import {
  UploadEntity,
  UploadPartEntity,
  type Declaration,
  type ResumableUpload,
  type UploadPart,
} from '../tables/upload.entities.js';

export const UPLOAD_LIFE_MS = 24 * 3_600_000;
const BATCH = 100;

/** The part is kept only if it adds bytes without leaving a gap. It may overlap those before it. */
const ADD_PART = writeStatement<[uploadId: string, start: number, size: number, sha256: string, key: string], object>(
  'add-upload-part',
  `
  WITH grown AS (
    UPDATE resumable_upload SET received = $2::bigint + $3::bigint, parts = parts + 1
    WHERE id = $1 AND NOT finished AND $2 <= received AND received < $2 + $3 RETURNING id, received
  )
  INSERT INTO upload_part (upload_id, until, size, sha256, key) SELECT id, received, $3, $4, $5 FROM grown RETURNING 1`,
);

const FINISH = writeStatement<[uploadId: string]>(
  'finish-upload',
  `
  WITH finished AS (UPDATE resumable_upload SET finished = true WHERE id = $1 RETURNING id)
  DELETE FROM upload_part WHERE upload_id = (SELECT id FROM finished)`,
);

const REMOVE_EXPIRED = writeStatement<[], object>(
  'remove-expired-uploads',
  `
  DELETE FROM resumable_upload WHERE id = ANY (ARRAY(
    SELECT id FROM resumable_upload WHERE expires_at <= now() ORDER BY expires_at LIMIT ${BATCH} FOR UPDATE SKIP LOCKED))
  RETURNING 1`,
);

const unexpired = Raw((column) => `${column} > now()`);

/** Resumable uploads and their parts. Removing a part's row lets the sweep remove its bytes. */
@Injectable()
export class UploadRepository {
  constructor(private readonly database: Database) {}

  /** Replaces the partner's earlier upload of that message. Gives nothing if it has `limit` other unfinished ones. */
  create(declaration: Declaration, size: number, limit: number): Promise<ResumableUpload | undefined> {
    const [id, { bpId, messageId }] = [randomUUID(), declaration.message];
    return this.database.transaction(async (manager: EntityManager) => {
      await manager.query(`SELECT pg_advisory_xact_lock(hashtext('waypost uploads'), hashtext($1))`, [bpId]);
      const others = { bpId, messageId: Not(messageId), finished: false, expiresAt: unexpired };
      if ((await manager.countBy(UploadEntity, others)) >= limit) return undefined;
      await manager.delete(UploadEntity, { bpId, messageId });
      await manager.insert(UploadEntity, {
        id,
        bpId,
        messageId,
        size,
        declaration,
        expiresAt: fromNow(UPLOAD_LIFE_MS),
      });
      return manager.findOneByOrFail(UploadEntity, { id });
    });
  }

  find(bpId: string, id: string): Promise<ResumableUpload | null> {
    return this.database.read((manager) => manager.findOneBy(UploadEntity, { id, bpId, expiresAt: unexpired }));
  }

  /** The sizes that the partner's unfinished uploads of other messages have declared. */
  async unfinishedBytes({ bpId, messageId }: Addressed): Promise<number> {
    const others = { bpId, messageId: Not(messageId), finished: false, expiresAt: unexpired };
    return (await this.database.read((manager) => manager.sum(UploadEntity, 'size', others))) ?? 0;
  }

  /** Whether the part is kept. */
  async addPart(
    uploadId: string,
    start: number,
    { size, sha256, key }: Omit<UploadPart, 'uploadId' | 'until'>,
  ): Promise<boolean> {
    return (await this.database.run(ADD_PART, uploadId, start, size, sha256, key)).length > 0;
  }

  /** In the order of their bytes. */
  partsOf(uploadId: string): Promise<UploadPart[]> {
    return this.database.read((manager) =>
      manager.find(UploadPartEntity, { where: { uploadId }, order: { until: 'ASC' } }),
    );
  }

  /** The row stays until it expires, so that a client which has lost the last answer can still ask. */
  async finish(uploadId: string): Promise<void> {
    await this.database.run(FINISH, uploadId);
  }

  async remove(id: string, only: { finished?: false } = {}): Promise<void> {
    await this.database.write((manager) => manager.delete(UploadEntity, { id, ...only }));
  }

  /** Tells whether more may be waiting. */
  async removeExpired(): Promise<boolean> {
    return (await this.database.run(REMOVE_EXPIRED)).length === BATCH;
  }
}
