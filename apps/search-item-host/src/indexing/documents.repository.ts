import { Injectable } from '@nestjs/common';
import { Database, readStatement, writeStatement, type Statement } from '@waypost/database';
import { changesOfType } from '../changes/changes.repository.js';
import type { StoredVersion } from '../objects/objects.repository.js';
import type { SearchIndex } from './index.entities.js';

const PAGE_ROWS = 1000;
const PAGE_BYTES = 4_000_000;
/** Few, since each may take a projection's whole time limit. */
const RETRIED_AT_ONCE = 10;

/** An object's last change, with the version that it names. */
export type ChangedObject = { id: string; position: string } & (StoredVersion | { version: null });
export type Failure = ChangedObject & { cause: string };

/** The sizes come from the headers of the values, so that only those which fit are read. Compression gains up to 100 times. */
const withVersions = (
  name: string,
  changes: string,
): Statement<[type: string, positionOrIndex: string], ChangedObject & { found: number }> =>
  readStatement(
    name,
    `
    SELECT id, position, version, created, modified, origin, object, found FROM (
      SELECT *, count(*) OVER ()::int AS found, sum(size) OVER (ORDER BY position) - size AS before FROM (
        SELECT c.origin_id AS id, position, c.version, o.created_at AS created, v.created_at AS modified, origin, object,
          coalesce(octet_length(object) + pg_column_size(origin) * CASE WHEN pg_column_compression(origin) IS NULL THEN 1 ELSE 100 END, 0) AS size
        FROM (${changes}) c
          LEFT JOIN business_object o USING (origin_type, origin_id)
          LEFT JOIN object_version v USING (origin_type, origin_id, version)) sized) summed
    WHERE before < ${PAGE_BYTES} ORDER BY position`,
  );

const AFTER = withVersions(
  'changed-objects',
  `SELECT * FROM ${changesOfType('$1', '$2')} ORDER BY origin_type, position LIMIT ${PAGE_ROWS}`,
);
const DUE = withVersions(
  'objects-to-retry',
  `
  SELECT c.* FROM failed_document f, LATERAL (SELECT * FROM object_change WHERE origin_type = $1 AND origin_id = f.origin_id LIMIT 1) c
  WHERE index_name = $2 AND retry_at <= now() ORDER BY retry_at LIMIT ${RETRIED_AT_ONCE}`,
);

/** A failed document is tried again after 10 seconds, and then after twice as long each time, up to an hour. */
const RECORD = writeStatement<[index: string, reached: string, ids: string[], positions: string[], failures: string]>(
  'record-indexed',
  `
  WITH moved AS (
    UPDATE search_index SET position = greatest(position, $2), problem = NULL WHERE name = $1 RETURNING name
  ), cleared AS (
    DELETE FROM failed_document WHERE ctid = ANY (ARRAY(
      SELECT f.ctid FROM moved, unnest($3::text[], $4::bigint[]) sent (id, position), LATERAL (
        SELECT ctid, position FROM failed_document WHERE (index_name, origin_id) = (name, sent.id) ORDER BY origin_id LIMIT 1) f
      WHERE f.position <= sent.position AND EXISTS (SELECT FROM failed_document WHERE index_name = $1)))
  )
  INSERT INTO failed_document AS f
  SELECT name, id, position, version, cause, 1, now() + interval '10 seconds'
  FROM moved, json_to_recordset($5) AS failed (id text, position bigint, version text, cause text)
  ON CONFLICT (index_name, origin_id) DO UPDATE SET position = excluded.position, version = excluded.version, cause = excluded.cause,
    attempts = f.attempts + 1, retry_at = now() + least(10 * 2 ^ least(f.attempts, 9), 3600) * interval '1 second'
  WHERE f.position <= excluded.position`,
);

@Injectable()
export class DocumentsRepository {
  constructor(private readonly database: Database) {}

  async changedAfter(type: string, position: string): Promise<{ objects: ChangedObject[]; isLast: boolean }> {
    const objects = await this.database.run(AFTER, type, position);
    return { objects, isLast: objects.length < PAGE_ROWS && objects.length === (objects[0]?.found ?? 0) };
  }

  dueForRetry({ originType, name }: SearchIndex): Promise<ChangedObject[]> {
    return this.database.run(DUE, originType, name);
  }

  async record(index: string, reached: string, sent: ChangedObject[], failures: Failure[]): Promise<void> {
    const failedIds = new Set(failures.map(({ id }) => id));
    const stored = sent.filter(({ id }) => !failedIds.has(id));
    await this.database.run(
      RECORD,
      index,
      reached,
      stored.map(({ id }) => id),
      stored.map(({ position }) => position),
      JSON.stringify(failures, ['id', 'position', 'version', 'cause']),
    );
  }
}
