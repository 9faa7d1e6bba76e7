import type { ExactTime } from './exact-time.js';
import type { Content, Version } from './object.entities.js';
import { hashOf } from './storable-json.js';

/** A `modified` that is further ahead is taken for a typing mistake. */
export const MOST_AHEAD_MS = 86_400_000;

export interface KnownVersion {
  version: string;
  hash: string;
  modified: ExactTime;
  tenant?: string | null;
  bp_id?: string | null;
  /** Only a version that has yet to be saved has it. */
  content?: Content;
}

/** As much of a stored object as decides what a write does to it. */
export interface ObjectState {
  purged: boolean;
  deleted: boolean;
  created: ExactTime;
  current?: KnownVersion;
  /** The current version, those that are being written, and the latest that is not misdated. */
  versions: KnownVersion[];
}

export interface WriteRules {
  /** Whether the repetition of a version brings a deleted object back. */
  restores: boolean;
  fixedOwner: boolean;
}

export interface Clock {
  now: ExactTime;
  /** A stored version that is modified after this time is misdated. Earlier releases accepted such versions. */
  horizon: ExactTime;
}

export type Refusal = 'OBJECT_PURGED' | 'OWNER_CONFLICT' | 'VERSION_CONFLICT';

/** The object after a write. The version with the latest `modified` is current, and a misdated one gives way to any. */
export function afterWrite(
  object: ObjectState,
  { version, content, created, modified }: Version,
  { restores, fixedOwner, now, horizon }: WriteRules & Clock,
): ObjectState | Refusal {
  const { current } = object;
  if (object.purged) return 'OBJECT_PURGED';
  if (fixedOwner && current && !hasOwnerOf(current, content)) return 'OWNER_CONFLICT';
  const [hash, repeated] = [hashOf(content), object.versions.find((known) => known.version === version)];
  if (repeated && repeated.hash !== hash) return 'VERSION_CONFLICT';

  const isMisdated = (known?: KnownVersion): boolean => known !== undefined && known.modified > horizon;
  const others = object.versions.filter((known) => known !== repeated);
  const mayReturn = (known: KnownVersion): boolean => !isMisdated(known) && (!fixedOwner || hasOwnerOf(known, content));
  const rival = isMisdated(current) ? latestOf(others.filter(mayReturn)) : current;
  const isLate = (time?: ExactTime): boolean => !!time && !!rival && rival !== repeated && rival.modified > time;

  const mendsTime = modified !== undefined && (isMisdated(current) || isMisdated(repeated));
  if (repeated && !mendsTime)
    return object.deleted && restores && !isLate(modified) ? { ...object, deleted: false } : object;

  // A transaction that began first may get its turn second, and `modified` must not go back then.
  const arrival = rival && rival.modified > now ? rival.modified : now;
  const { tenant, bp_id } = content;
  const written =
    repeated && !isMisdated(repeated)
      ? repeated
      : { version, hash, modified: modified ?? arrival, tenant, bp_id, content };
  const late = isLate(written.modified);
  const [earliest = now] = [object.created, created, modified].filter((time) => time !== undefined).sort();
  return {
    purged: false,
    deleted: late && object.deleted,
    created: late || !created ? earliest : created,
    current: late ? rival : written,
    versions: [...others, written],
  };
}

function hasOwnerOf(known: KnownVersion, { tenant, bp_id }: Content): boolean {
  return (known.tenant ?? undefined) === tenant && (known.bp_id ?? undefined) === bp_id;
}

function latestOf(versions: KnownVersion[]): KnownVersion | undefined {
  return versions.toSorted((one, other) => (one.modified < other.modified ? -1 : 1)).at(-1);
}
