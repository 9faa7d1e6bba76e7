import { decodeText } from '@waypost/settings';
import * as jsonc from 'jsonc-parser';
import semver from 'semver';
import { z } from 'zod';
import { isWithinTwoEdits } from './near-names.js';
import { RegistryFault, type Place } from './registry-fault.js';
import { typeKeyOf } from './type-key.js';

const optionalText = z.string().trim().nullish();

/** What is no text is kept in writing, so that it is refused where it is used, and not taken for absent. */
const entryText = z
  .unknown()
  .optional()
  .transform((value) => {
    if (value === undefined || value === null) return undefined;
    return typeof value === 'string' ? value : JSON.stringify(value);
  });

// One bad entry must not hide the others, so each is judged where it is used.
const versionEntry = z.looseObject({
  version: z.string().catch(''),
  valueSchema: entryText,
  keySchema: entryText,
  compatibilityMode: entryText,
  compatibleVersion: entryText,
});

const descriptorFile = z.looseObject({
  eventName: optionalText,
  commandName: optionalText,
  definingSystem: optionalText,
  publishingSystem: optionalText,
  versions: z.array(versionEntry),
});

/** A name that nothing reads, and the one that was probably meant. */
export interface Misspelling {
  given: string;
  meant: string;
  /** Absent for a name of the descriptor itself. */
  entry?: TypeVersion;
}

export interface TypeVersion {
  version: string;
  valueSchema?: string;
  keySchema?: string;
  compatibilityMode?: string;
  compatibleVersion?: string;
}

export interface Descriptor {
  path: string;
  messageType: string;
  isCommand: boolean;
  system?: string;
  versions: TypeVersion[];
  /** Where a version's entry starts. */
  placeOf(entry: TypeVersion): Place;
  misspellings(): Misspelling[];
}

export function parseDescriptor(path: string, content: Uint8Array): Descriptor {
  const malformed = (why: string, line = 1): RegistryFault =>
    new RegistryFault('MALFORMED_DESCRIPTOR', `The descriptor ${path} ${why}.`, { file: path, line });
  const text = decodeText(content, { orWindows1252: path });
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    const [line, column] = firstFaultIn(text);
    throw malformed(`is not valid JSON at line ${line}, column ${column}`, line);
  }
  const { data, error } = descriptorFile.safeParse(json);
  if (!data) throw malformed(`lacks or misstates ${z.core.toDotPath(error.issues[0]?.path ?? []) || 'its content'}`);
  const messageType = [data.eventName, data.commandName].find(Boolean);
  if (!messageType) throw malformed('has neither eventName nor commandName');
  return {
    path,
    messageType,
    isCommand: !data.eventName || path.split('/')[2]?.toLowerCase() === 'command',
    system: [data.definingSystem, data.publishingSystem].find(Boolean) ?? undefined,
    versions: data.versions,
    placeOf: (entry) => ({
      file: path,
      line: linesOfVersions(text)[data.versions.findIndex((other) => other === entry)] ?? 1,
    }),
    misspellings: () => [
      ...misspellingsIn(data, Object.keys(descriptorFile.shape)),
      ...data.versions.flatMap((entry) =>
        misspellingsIn(entry, Object.keys(versionEntry.shape)).map((found) => ({ ...found, entry })),
      ),
    ],
  };
}

/** A name that is merely similar counts only in place of the known one, so `version` may stand beside `versions`. */
function misspellingsIn(object: Record<string, unknown>, known: string[]): Misspelling[] {
  return Object.keys(object).flatMap((given) => {
    const isMeant = (name: string): boolean =>
      typeKeyOf(given) === typeKeyOf(name) || (!object[name] && isWithinTwoEdits(typeKeyOf(given), typeKeyOf(name)));
    const meant = known.includes(given) ? undefined : known.find(isMeant);
    return meant ? { given, meant } : [];
  });
}

/** `JSON.parse` tells no line, and for some faults no position at all. */
function firstFaultIn(text: string): [line: number, column: number] {
  let first: [number, number] | undefined;
  const onError = (_error: unknown, _offset: number, _length: number, line: number, column: number): void => {
    first ??= [line + 1, column + 1];
  };
  scan(text, { onError });
  return first ?? [1, 1];
}

function linesOfVersions(text: string): number[] {
  const lines: number[] = [];
  scan(text, {
    onObjectBegin: (_offset, _length, line, _column, pathOf) => {
      const path = pathOf();
      if (path.length === 2 && path[0] === 'versions') lines.push(line + 1);
    },
  });
  return lines;
}

function scan(text: string, visitor: jsonc.JSONVisitor): void {
  try {
    jsonc.visit(text, visitor, { disallowComments: true });
  } catch {
    // The text is nested so deeply that the stack overflows. What was seen before that still holds.
  }
}

/** Strictly: semver itself also takes a leading `v` and spaces. */
export function isSemanticVersion(text: string): boolean {
  return /^\d\S*$/.test(text) && semver.valid(text) !== null;
}

/** Oldest first. One malformed or repeated version puts the whole order in doubt. */
export function orderedVersions(descriptor: Descriptor): TypeVersion[] {
  const { path, versions } = descriptor;
  const refuse = (entry: TypeVersion, what: string): RegistryFault =>
    new RegistryFault('MALFORMED_VERSION', `The descriptor ${path} ${what}.`, descriptor.placeOf(entry));
  const malformed = versions.find(({ version }) => !isSemanticVersion(version));
  if (malformed) {
    const shown = JSON.stringify(malformed.version.slice(0, 100));
    throw refuse(malformed, `lists ${shown}, which is not a semantic version`);
  }
  const ordered = versions.toSorted((one, other) => semver.compareBuild(one.version, other.version));
  const repeated = ordered.find(({ version }, index) => version === ordered[index - 1]?.version);
  if (repeated) throw refuse(repeated, `lists ${repeated.version} twice`);
  return ordered;
}
