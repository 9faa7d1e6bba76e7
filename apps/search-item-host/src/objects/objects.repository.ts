import { Injectable } from '@nestjs/common';
import { Database, readStatement, writeStatement } from '@waypost/database';
import type { SearchItem } from '@waypost/search-item-model';
import { IsNull, Not } from 'typeorm';
import { BusinessObjectEntity, ERASED, type Content, type ObjectKey } from './object.entities.js';

export interface StoredVersion {
  version: string;
  created: Date;
  modified: Date;
  origin: Omit<Content, 'object'>;
  /** JSON text. */
  object: string;
}

export function originOf(id: string, { version, created, modified, origin }: StoredVersion): SearchItem['origin'] {
  return { id, version, created, modified, ...origin };
}

const NOT_PURGED = '(o.purge_at IS NULL OR o.purge_at > now())';

/** Without a version (`$3`) it gives the current one, unless the object is deleted. */
const FIND = readStatement<[type: string, id: string, version: string | undefined], StoredVersion>(
  'find-version',
  `
  SELECT v.version, o.created_at AS created, v.created_at AS modified, v.origin, v.object
  FROM business_object o, LATERAL (
    SELECT * FROM object_version WHERE origin_type = $1 AND origin_id = $2 AND version = coalesce($3, o.current_version) LIMIT 1
  ) v
  WHERE o.origin_type = $1 AND o.origin_id = $2 AND ($3::text IS NOT NULL OR NOT o.deleted) AND ${NOT_PURGED}`,
  { indexesOnly: false },
);

const KEEP_UNTIL = `
  INSERT INTO business_object AS o (origin_type, origin_id, current_version, deleted, purge_at)
  VALUES ($1, $2, '${ERASED}', true, now() + $3::float8 * interval '1 millisecond')
  ON CONFLICT (origin_type, origin_id) DO UPDATE SET purge_at = greatest(o.purge_at, excluded.purge_at)`;
const ERASE_VERSIONS = 'DELETE FROM object_version WHERE origin_type = $1 AND origin_id = $2';

const PURGE_DUE = writeStatement<[limit: number], object>(
  'purge-due-objects',
  `
  DELETE FROM business_object WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM business_object WHERE purge_at <= now() ORDER BY purge_at LIMIT $1 FOR UPDATE SKIP LOCKED))
  RETURNING 1`,
  { indexesOnly: false },
);

@Injectable()
export class ObjectsRepository {
  constructor(private readonly database: Database) {}

  async find({ originType, originId }: ObjectKey, version?: string): Promise<StoredVersion | undefined> {
    return (await this.database.run(FIND, originType, originId, version))[0];
  }

  async listIds(originType: string, after: string, size: number): Promise<string[]> {
    const objects = await this.database.read((manager) =>
      manager
        .createQueryBuilder(BusinessObjectEntity, 'o')
        .where(`o.originType = :originType AND o.originId > :after AND NOT o.deleted AND ${NOT_PURGED}`, {
          originType,
          after,
        })
        .orderBy('o.originId')
        .limit(size)
        .getMany(),
    );
    return objects.map(({ originId }) => originId);
  }

  async markDeleted(key: ObjectKey): Promise<void> {
    await this.database.write((manager) => manager.update(BusinessObjectEntity, key, { deleted: true }));
  }

  /**
   * With `refuseForMs`, a mark stays for so long and keeps writes out. An object that comes from events always leaves one
   * until its time is up, or a redelivery would bring it back.
   */
  async purge(key: ObjectKey, refuseForMs?: number): Promise<void> {
    await this.database.transaction(async (manager) => {
      const values = [key.originType, key.originId];
      if (refuseForMs !== undefined) await manager.query(KEEP_UNTIL, [...values, refuseForMs]);
      await manager.delete(BusinessObjectEntity, { ...key, purgeAt: IsNull() });
      const mark = { deleted: true, currentVersion: ERASED };
      const { affected } = await manager.update(BusinessObjectEntity, { ...key, purgeAt: Not(IsNull()) }, mark);
      if (affected) await manager.query(ERASE_VERSIONS, values);
    });
  }

  /** Returns how many it erased. */
  async purgeDue(limit: number): Promise<number> {
    return (await this.database.run(PURGE_DUE, limit)).length;
  }
}
