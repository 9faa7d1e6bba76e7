import { posix } from 'node:path';
import { isSameSchema } from '@waypost/avro';
import { PARTS, RegistryFault, typeKeyOf, type MessageSchema, type Place } from '@waypost/registry';
import { nameOf, versionOf, type Contents, type MessageType, type Version } from './message-types.js';
import { breachesOfMode } from './modes.js';
import { allows, nameOfRetirement, type Removal, type Retirement } from './retirements.js';

export interface Finding extends Place {
  message: string;
}

export interface NewVersion {
  type: MessageType;
  version: Version;
}

export interface Judgement {
  findings: Finding[];
  added: NewVersion[];
  /** The removals that were allowed. */
  retired: Removal[];
  /** How many published versions were held against what the change makes of them. */
  compared: number;
}

const isSameType = ({ descriptor: one }: MessageType, { descriptor: other }: MessageType): boolean =>
  one.messageType === other.messageType;

/** Judges a registry against what was published before. */
export function judgeChange(base: Contents, head: Contents, retirements: Retirement[]): Judgement {
  const added = head.types.flatMap((type) => {
    const published = base.types.find((other) => isSameType(type, other));
    // One that could not be read was never in use, so it may be mended.
    const isNew = ({ entry, schema }: Version): boolean => {
      const before = versionOf(published, entry.version)?.schema;
      return !before || (before instanceof RegistryFault && !(schema instanceof RegistryFault));
    };
    return type.versions.filter(isNew).map((version) => ({ type, version }));
  });
  const pairs = base.types
    .filter(({ descriptor }) => !head.broken.has(descriptor.path))
    .map((published) => ({ published, type: head.types.find((other) => isSameType(published, other)) }));
  const removals = pairs.flatMap(({ published, type }) => removalsOf(published, type));
  const retired = removals.filter((removal) => retirements.some((retirement) => allows(retirement, removal)));
  const changes = pairs.flatMap(({ published, type }) => (type ? changesTo(published, type) : []));
  const findings = [
    ...[...head.broken].map(([file, { at, message }]) => ({ file, line: 1, ...at, message })),
    ...head.types.flatMap((type) => [
      ...unreadableIn(type),
      ...repeated(type, head),
      ...misnamed(type),
      ...misspelt(type),
    ]),
    ...removals
      .filter((removal) => !retired.includes(removal))
      .map(({ file, line, message }) => ({ file, line, message })),
    ...changes.flat(),
    ...added.flatMap(breachesOfMode),
  ];
  return { findings, added, retired, compared: changes.length };
}

function unreadableIn({ descriptor, versions }: MessageType): Finding[] {
  return versions.flatMap(({ entry, schema }) =>
    schema instanceof RegistryFault ? [{ ...(schema.at ?? descriptor.placeOf(entry)), message: schema.message }] : [],
  );
}

/** A contract names no system, so the service could not tell which of the two it means. */
function repeated(type: MessageType, { types }: Contents): Finding[] {
  const { messageType, path } = type.descriptor;
  const first = types.find(({ descriptor }) => descriptor.messageType === messageType)?.descriptor.path;
  return first === path ? [] : [{ file: path, line: 1, message: `${first ?? ''} describes ${messageType} too.` }];
}

function misnamed({ descriptor: { path, messageType } }: MessageType): Finding[] {
  if (typeKeyOf(posix.parse(path).name) === typeKeyOf(messageType)) return [];
  return [
    { file: path, line: 1, message: `The service finds a type by its file, which must be named ${messageType}.json.` },
  ];
}

function misspelt({ descriptor }: MessageType): Finding[] {
  return descriptor.misspellings().map(({ given, meant, entry }) => ({
    ...(entry ? descriptor.placeOf(entry) : { file: descriptor.path, line: 1 }),
    message: `Nothing reads ${JSON.stringify(given)}. Write ${meant}.`,
  }));
}

/** The system is part of a type's coordinate, so under another one the whole type is gone for its users. */
function removalsOf(published: MessageType, type: MessageType | undefined): (Removal & Finding)[] {
  const { messageType, system } = published.descriptor;
  const place = { file: (type ?? published).descriptor.path, line: 1 };
  if (type && system && system.toLowerCase() !== type.descriptor.system?.toLowerCase()) {
    const message = `${messageType} is published under the system ${system}, which is part of its coordinate. Keep that, or allow it with --retire ${messageType}.`;
    return [{ ...place, messageType, message }];
  }
  return published.versions
    .filter(({ entry }) => !versionOf(type, entry.version))
    .map((gone) => {
      const { version } = gone.entry;
      const option = `--retire ${nameOfRetirement({ messageType, version: type && version })}`;
      const message = `${nameOf(published, gone)} is published, and has been removed. Put it back, or allow it with ${option}.`;
      return { ...place, messageType, version, message };
    });
}

/** One list for each version that can be compared. */
function changesTo(published: MessageType, type: MessageType): Finding[][] {
  const misspellings = published.descriptor.misspellings();
  return published.versions.flatMap((before) => {
    const after = versionOf(type, before.entry.version);
    if (!after || before.schema instanceof RegistryFault || after.schema instanceof RegistryFault) return [];
    // A name that was misspelt must be corrected, so that is no change.
    const mended = misspellings.filter(({ entry }) => entry === before.entry).map(({ meant }) => meant);
    const key = before.schema.key ?? (mended.includes('keySchema') ? after.schema.key : undefined);
    const place = type.descriptor.placeOf(after.entry);
    const say = (what: string): string =>
      `${nameOf(published, before)} is published, and its ${what} has changed. Undo that, and add a new version.`;
    if (!isSameMessage({ ...before.schema, key }, after.schema))
      return [[{ ...(firstDifference(before.files, after.files) ?? place), message: say('schema') }]];
    const field = (['compatibilityMode', 'compatibleVersion'] as const).find(
      (name) => before.entry[name] !== after.entry[name] && !mended.includes(name),
    );
    return [field ? [{ ...place, message: say(field) }] : []];
  });
}

function isSameMessage(before: MessageSchema, after: MessageSchema): boolean {
  return PARTS.every((part) => {
    const [one, other] = [before[part], after[part]];
    return one && other ? isSameSchema(one, other) : one === other;
  });
}

function firstDifference(before: Map<string, Buffer>, after: Map<string, Buffer>): Place | undefined {
  const linesOf = (content: Buffer): string[] => String(content).split(/\r?\n/);
  for (const [file, content] of after) {
    const earlier = before.get(file);
    const earlierLines = earlier && linesOf(earlier);
    const index = earlierLines ? linesOf(content).findIndex((line, at) => line !== earlierLines[at]) : -1;
    if (index >= 0) return { file, line: index + 1 };
  }
  return undefined;
}
