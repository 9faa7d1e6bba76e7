import { Injectable } from '@nestjs/common';
import { Database, readStatement, writeStatement } from '@waypost/database';
import type { SearchItem } from '@waypost/search-item-model';
import { IsNull, Not, type EntityManager } from 'typeorm';
import {
  BusinessObjectEntity,
  ObjectVersionEntity,
  type Content,
  type ObjectKey,
  type Version,
} from './object.entities.js';
import { hashOf } from './storable-json.js';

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

/** No real version is empty. */
const ERASED = '';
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

const CURRENT_MODIFIED = `(
  SELECT v.created_at FROM business_object o JOIN object_version v USING (origin_type, origin_id)
  WHERE origin_type = :originType AND origin_id = :originId AND v.version = o.current_version)`;
/** A transaction that began first may get its turn second, and `modified` must not go back then. */
const NEXT_MODIFIED = `coalesce(:modified, greatest(now(), ${CURRENT_MODIFIED}))`;
const EARLIEST = 'least(created_at, :created, :modified)';

const PURGE_DUE = writeStatement<[limit: number], object>(
  'purge-due-objects',
  `
  DELETE FROM business_object WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM business_object WHERE purge_at <= now() ORDER BY purge_at LIMIT $1 FOR UPDATE SKIP LOCKED))
  RETURNING 1`,
  { indexesOnly: false },
);

interface AddOptions {
  /** Whether the repetition of a version brings a deleted object back. */
  restores: boolean;
  purgeAfterMs?: number;
}

@Injectable()
export class ObjectsRepository {
  constructor(private readonly database: Database) {}

  /** Makes a new version the current one, unless it is older. It is a conflict if the version exists with other content. */
  add(
    key: ObjectKey,
    { version, content, created, modified }: Version,
    { restores, purgeAfterMs }: AddOptions,
  ): Promise<'stored' | 'conflict' | 'purged'> {
    return this.database.transaction(async (manager) => {
      // Creates the object, or locks it with an update that changes nothing, so that writes to it take turns.
      const object = { ...key, currentVersion: version, deleted: false };
      await manager
        .createQueryBuilder()
        .insert()
        .into(BusinessObjectEntity)
        .values(object)
        .orUpdate(['origin_id'], ['origin_type', 'origin_id'])
        .execute();

      if (await manager.existsBy(BusinessObjectEntity, { ...key, currentVersion: ERASED })) return 'purged';

      const late = modified !== undefined && (await hasLaterVersion(manager, key, version, modified));
      const contentHash = hashOf(content);
      const existing = await manager.findOne(ObjectVersionEntity, {
        where: { ...key, version },
        select: { version: true, contentHash: true },
      });
      if (existing) {
        const same = existing.contentHash === contentHash;
        if (same && restores && !late)
          await manager.update(BusinessObjectEntity, { ...key, deleted: true }, { deleted: false });
        return same ? 'stored' : 'conflict';
      }
      const { object: given, ...origin } = content;
      const parameters = { ...key, created: created ?? null, modified: modified ?? null };
      await manager
        .createQueryBuilder()
        .insert()
        .into(ObjectVersionEntity)
        .values({ ...key, version, contentHash, origin, object: JSON.stringify(given), createdAt: () => NEXT_MODIFIED })
        .setParameters(parameters)
        .execute();
      const purgeAt = purgeAfterMs === undefined ? null : new Date(Date.now() + purgeAfterMs);
      const current = { currentVersion: version, deleted: false, purgeAt };
      await manager
        .createQueryBuilder()
        .update(BusinessObjectEntity)
        .set({ ...(!late && current), createdAt: () => (late || !created ? EARLIEST : ':created') })
        .where(key)
        .setParameters(parameters)
        .execute();
      return 'stored';
    });
  }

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

  /** An object that comes from events leaves a mark until its time is up, or a redelivery would bring it back. */
  async purge(key: ObjectKey): Promise<void> {
    await this.database.transaction(async (manager) => {
      const { affected } = await manager.update(
        BusinessObjectEntity,
        { ...key, purgeAt: Not(IsNull()) },
        { deleted: true, currentVersion: ERASED },
      );
      await manager.delete(affected ? ObjectVersionEntity : BusinessObjectEntity, key);
    });
  }

  /** Returns how many it erased. */
  async purgeDue(limit: number): Promise<number> {
    return (await this.database.run(PURGE_DUE, limit)).length;
  }
}

function hasLaterVersion(manager: EntityManager, key: ObjectKey, version: string, modified: string): Promise<boolean> {
  return manager
    .createQueryBuilder(BusinessObjectEntity, 'object')
    .where(key)
    .andWhere(`object.currentVersion <> :version AND ${CURRENT_MODIFIED} > :modified`, { ...key, version, modified })
    .getExists();
}
