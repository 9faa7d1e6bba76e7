import { posix } from 'node:path';
import { isSameSchema } from '@waypost/avro';
import { compareMessages, PARTS, RegistryFault, typeKeyOf, type MessageSchema, type Place } from '@waypost/registry';
import type { Contents, MessageType, Version } from './message-types.js';

export interface Finding extends Place {
  message: string;
}

export interface NewVersion {
  type: MessageType;
  version: Version;
}

/** Whether the new version must read the earlier one, and whether the earlier one must read it. */
const MODES = new Map([
  ['BACKWARD', { reads: true, isRead: false }],
  ['FORWARD', { reads: false, isRead: true }],
  ['FULL', { reads: true, isRead: true }],
  ['NONE', { reads: false, isRead: false }],
]);

const isSameType = ({ descriptor: one }: MessageType, { descriptor: other }: MessageType): boolean =>
  one.messageType === other.messageType;
const versionOf = (type: MessageType | undefined, wanted: string): Version | undefined =>
  type?.versions.find(({ entry }) => entry.version === wanted);
const nameOf = ({ descriptor }: MessageType, { entry }: Version): string =>
  `${descriptor.messageType} ${entry.version}`;

/** Judges a registry against what was published before. */
export function judgeChange(base: Contents, head: Contents): { findings: Finding[]; added: NewVersion[] } {
  const added = head.types.flatMap((type) => {
    const published = base.types.find((other) => isSameType(type, other));
    // One that could not be read was never in use, so it may be mended.
    const isNew = ({ entry, schema }: Version): boolean => {
      const before = versionOf(published, entry.version)?.schema;
      return !before || (before instanceof RegistryFault && !(schema instanceof RegistryFault));
    };
    return type.versions.filter(isNew).map((version) => ({ type, version }));
  });
  const findings = [
    ...[...head.broken].map(([file, { at, message }]) => ({ file, line: 1, ...at, message })),
    ...head.types.flatMap((type) => [...unreadableIn(type), ...repeated(type, head), ...misnamed(type)]),
    ...base.types.flatMap((type) => (head.broken.has(type.descriptor.path) ? [] : changesTo(type, head))),
    ...added.flatMap(breachesOfMode),
  ];
  return { findings, added };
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

function changesTo(published: MessageType, head: Contents): Finding[] {
  const type = head.types.find((other) => isSameType(published, other));
  const { messageType, system } = published.descriptor;
  if (type && system && system.toLowerCase() !== type.descriptor.system?.toLowerCase()) {
    const message = `${messageType} is published under the system ${system}, which is part of its coordinate. Keep that.`;
    return [{ file: type.descriptor.path, line: 1, message }];
  }
  return published.versions.flatMap((before) => {
    const after = versionOf(type, before.entry.version);
    const name = nameOf(published, before);
    if (!type || !after) {
      const file = (type ?? published).descriptor.path;
      return [{ file, line: 1, message: `${name} is published, and has been removed. Put it back.` }];
    }
    if (before.schema instanceof RegistryFault || after.schema instanceof RegistryFault) return [];
    const place = type.descriptor.placeOf(after.entry);
    const advice = 'Undo that, and add a new version.';
    if (!isSameMessage(before.schema, after.schema)) {
      const message = `${name} is published, and its schema has changed. ${advice}`;
      return [{ ...(firstDifference(before.files, after.files) ?? place), message }];
    }
    const field = (['compatibilityMode', 'compatibleVersion'] as const).find(
      (key) => before.entry[key] !== after.entry[key],
    );
    return field ? [{ ...place, message: `${name} is published, and its ${field} has changed. ${advice}` }] : [];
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

function breachesOfMode({ type, version }: NewVersion): Finding[] {
  const { entry, schema } = version;
  const previous = type.versions[type.versions.indexOf(version) - 1];
  if (!previous) return [];
  const say = (message: string): Finding => ({
    ...type.descriptor.placeOf(entry),
    message: `${nameOf(type, version)} ${message}`,
  });
  const mode = MODES.get(entry.compatibilityMode ?? '');
  if (!mode) return [say(`needs a compatibilityMode, one of ${[...MODES.keys()].join(', ')}.`)];
  const { compatibleVersion = previous.entry.version } = entry;
  const other = versionOf(type, compatibleVersion);
  if (!other || other === version)
    return [say(`has the compatibleVersion ${compatibleVersion}, which is no other version.`)];
  if (schema instanceof RegistryFault || !(mode.reads || mode.isRead)) return [];
  if (other.schema instanceof RegistryFault)
    return [say(`cannot be compared with ${compatibleVersion}, which is unreadable.`)];

  const tell = (reader: MessageSchema, writer: MessageSchema, what: string): Finding[] =>
    compareMessages(reader, writer).map(({ part, message }) =>
      say(
        `is marked ${entry.compatibilityMode ?? ''}, but its ${part} ${what} that of ${compatibleVersion}. ${message}`,
      ),
    );
  return [
    ...(mode.reads ? tell(schema, other.schema, 'cannot read') : []),
    ...(mode.isRead ? tell(other.schema, schema, 'cannot be read with') : []),
  ];
}
