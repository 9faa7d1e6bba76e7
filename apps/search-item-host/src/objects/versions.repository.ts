import { Injectable } from '@nestjs/common';
import { Database } from '@waypost/database';
import type { EntityManager } from 'typeorm';
import { exactTimeSql, type ExactTime } from './exact-time.js';
import {
  afterWrite,
  MOST_AHEAD_MS,
  type Clock,
  type KnownVersion,
  type ObjectState,
  type Refusal,
  type WriteRules,
} from './object-state.js';
import { ERASED, type ObjectWrite } from './object.entities.js';

const HORIZON = `now() + interval '${MOST_AHEAD_MS} milliseconds'`;
const OF_OBJECT = 'object_version WHERE origin_type = $1 AND origin_id = o.origin_id';
const OWNER = `ARRAY[origin ->> 'tenant', origin ->> 'bp_id']`;
/**
 * The latest version that is not misdated and, where owners are fixed, has the current owner. Finding it reads all
 * versions, so it is done only if the current one is misdated.
 */
const BELIEVABLE = `CASE WHEN (SELECT created_at FROM ${OF_OBJECT} AND version = current_version) > ${HORIZON}
  THEN (SELECT version FROM ${OF_OBJECT} AND created_at <= ${HORIZON}
    AND (NOT $3 OR ${OWNER} = (SELECT ${OWNER} FROM ${OF_OBJECT} AND version = current_version)) ORDER BY created_at DESC LIMIT 1) END`;

/**
 * Creates each object, or locks it with an update that changes nothing, so that writes to it take turns. The locks are
 * taken in the order of the ids, so that two bulk writes cannot wait for each other.
 */
const LOCK = `
  INSERT INTO business_object (origin_type, origin_id, current_version)
  SELECT $1, id, versions[1] FROM json_to_recordset($2) AS written (id text, versions text[]) ORDER BY id COLLATE "C"
  ON CONFLICT (origin_type, origin_id) DO UPDATE SET origin_id = excluded.origin_id`;

/** A statement of its own, since only one that begins after the lock sees what the writer before it has committed. */
const READ = `
  SELECT id, ${exactTimeSql('now()')} AS now, ${exactTimeSql(HORIZON)} AS horizon,
    current_version = '${ERASED}' AND purge_at > now() AS purged, deleted, current_version AS "currentVersion",
    ${exactTimeSql('o.created_at')} AS created,
    (SELECT coalesce(json_agg(known), '[]') FROM (
      SELECT version, content_hash AS hash, ${exactTimeSql('created_at')} AS modified,
        CASE WHEN $3 THEN origin ->> 'tenant' END AS tenant, CASE WHEN $3 THEN origin ->> 'bp_id' END AS bp_id
      FROM (SELECT DISTINCT unnest(versions || current_version || ${BELIEVABLE}) AS name) wanted,
        LATERAL (SELECT * FROM ${OF_OBJECT} AND version = name LIMIT 1) v
    ) known) AS versions
  FROM json_to_recordset($2) AS written (id text, versions text[]),
    LATERAL (SELECT * FROM business_object WHERE origin_type = $1 AND origin_id = id LIMIT 1) o`;

/** The feed's trigger watches only the object's row. This makes it list an object of which only a version's time changes. */
const TOUCH = `UPDATE business_object SET deleted = NOT deleted WHERE origin_type = $1 AND origin_id = ANY ($2)`;

const SAVE = `
  WITH versions AS (
    INSERT INTO object_version (origin_type, origin_id, version, created_at, content_hash, origin, object)
    SELECT $1, * FROM json_to_recordset($3) AS v (id text, version text, modified timestamptz, hash text, origin json, object text)
    ON CONFLICT (origin_type, origin_id, version) DO UPDATE SET created_at = excluded.created_at
  )
  INSERT INTO business_object (origin_type, origin_id, current_version, deleted, created_at, purge_at)
  SELECT $1, *, now() + $4::float8 * interval '1 millisecond'
  FROM json_to_recordset($2) AS o (id text, version text, deleted boolean, created timestamptz)
  ON CONFLICT (origin_type, origin_id) DO UPDATE SET current_version = excluded.current_version,
    deleted = excluded.deleted, created_at = excluded.created_at, purge_at = excluded.purge_at`;

interface Row extends Clock {
  id: string;
  purged: boolean;
  deleted: boolean;
  currentVersion: string;
  created: ExactTime;
  versions: KnownVersion[];
}

interface AddOptions extends WriteRules {
  purgeAfterMs?: number;
}

interface Change {
  id: string;
  before: ObjectState;
  after: ObjectState;
}

/** Stores versions. One version or a thousand take the same three statements. */
@Injectable()
export class VersionsRepository {
  constructor(private readonly database: Database) {}

  /** Applies the writes in their order, in one transaction. Gives, for each, why it was refused. */
  add(type: string, writes: ObjectWrite[], options: AddOptions): Promise<(Refusal | undefined)[]> {
    const versionsById = new Map<string, string[]>();
    for (const { id, version } of writes) versionsById.set(id, [...(versionsById.get(id) ?? []), version]);
    const written = JSON.stringify([...versionsById].map(([id, versions]) => ({ id, versions })));
    return this.database.transaction(async (manager) => {
      await manager.query(LOCK, [type, written]);
      const rows = await manager.query<Row[]>(READ, [type, written, options.fixedOwner]);
      const objects = new Map(rows.map((row) => [row.id, unchanged(row)]));
      const refusals = writes.map((write) => {
        const object = objects.get(write.id);
        if (!object) throw new Error('An object is gone although it is locked.');
        const result = afterWrite(object.after, write, { ...options, ...object.clock });
        if (typeof result === 'string') return result;
        object.after = result;
        return undefined;
      });
      const changes = [...objects.values()].filter(({ before, after }) => before !== after);
      if (changes.length > 0) await save(manager, type, changes, options);
      return refusals;
    });
  }
}

function unchanged({ id, now, horizon, currentVersion, created, ...row }: Row): Change & { clock: Clock } {
  const current = row.versions.find(({ version }) => version === currentVersion);
  // Without a current version the object is new, even if the mark of an expired purge is still there.
  const state = { ...row, current, created: current ? created : now };
  return { id, before: state, after: state, clock: { now, horizon } };
}

async function save(manager: EntityManager, type: string, changes: Change[], options: AddOptions): Promise<void> {
  const redated = changes.filter(
    ({ before, after }) => before.current !== after.current && before.current?.version === after.current?.version,
  );
  if (redated.length > 0) await manager.query(TOUCH, [type, redated.map(({ id }) => id)]);
  const objects = changes.map(({ id, after: { current, deleted, created } }) => ({
    id,
    version: current?.version,
    deleted,
    created,
  }));
  const versions = changes.flatMap(({ id, after }) =>
    after.versions.flatMap(({ version, modified, hash, content }) => {
      if (!content) return [];
      const { object, ...origin } = content;
      return { id, version, modified, hash, origin, object: JSON.stringify(object) };
    }),
  );
  await manager.query(SAVE, [type, JSON.stringify(objects), JSON.stringify(versions), options.purgeAfterMs]);
}
