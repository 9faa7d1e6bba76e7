import { basename } from 'node:path';
import {
  compareSchemas,
  findMessageType,
  MessageTypeError,
  readSchemas,
  rolloutOf,
  SchemaError,
  type Compared,
  type Incompatibility,
  type Schema,
  type SchemaSet,
} from '@waypost/avro';
import { fileAt, importsOf } from '@waypost/registry';
import { EXIT, usage } from '../failure.js';
import { output } from '../output.js';
import { tellRemarks } from './verdicts.js';

export const REQUIREMENTS = ['both', 'backward', 'forward', 'either'] as const;

export interface CheckOptions {
  type?: string;
  importPath?: string[];
  require: (typeof REQUIREMENTS)[number];
}

export async function check(oldFile: string, newFile: string, options: CheckOptions): Promise<void> {
  const [older, newer] = [await load(oldFile, options), await load(newFile, options)];
  const [ofNew, ofOld] = [compareSchemas(newer, older), compareSchemas(older, newer)];
  const [backward, forward] = [ofNew.incompatibilities, ofOld.incompatibilities];
  const notices = [...noticesOf('new schema reads old data', ofNew), ...noticesOf('old schema reads new data', ofOld)];
  const holds = { backward: backward.length === 0, forward: forward.length === 0 };
  const compatible = { ...holds, both: holds.backward && holds.forward, either: holds.backward || holds.forward }[
    options.require
  ];
  const rollout = rolloutOf(holds.backward, holds.forward);
  const lines = [
    ...tell('The new schema reads old data (backward)', backward),
    ...tell('The old schema reads new data (forward)', forward),
  ];
  const type = 'fullName' in newer ? newer.fullName : newer.type;
  output.result(
    { type, compatible, rollout, backward, forward, notices },
    [`Comparing ${type}`, ...lines, `Rollout: ${rollout}`, ...tellRemarks('Notice', notices)].join('\n'),
  );
  if (!compatible) process.exitCode = EXIT.no;
}

function noticesOf(direction: string, { decoderDefects }: Compared): { code: string; message: string }[] {
  return decoderDefects.map(({ message }) => ({
    code: 'DECODER_DEFECT',
    message: `When the ${direction}: ${message}`,
  }));
}

function tell(claim: string, found: Incompatibility[]): string[] {
  return [
    `${claim}: ${found.length === 0 ? 'yes' : 'no'}`,
    ...found.map(({ incompatibilityType, message }) => `  ${incompatibilityType}: ${message}`),
  ];
}

async function load(path: string, { type, importPath = [] }: CheckOptions): Promise<Schema> {
  const entry = await fileAt(path);
  if (!entry) throw usage(`${path} cannot be read.`);
  try {
    const set = await readSchemas(entry, importsOf(path, importPath, '--import-path'));
    return type ? findMessageType(set, type) : messageTypeIn(set, path);
  } catch (error) {
    if (error instanceof SchemaError) throw usage(error.message);
    throw error instanceof MessageTypeError ? usage(`${path}: ${error.message}`) : error;
  }
}

/** The file's main schema, else the record that the file is named after, else its only record. It never guesses. */
function messageTypeIn({ main, ownTypes }: SchemaSet, path: string): Schema {
  const records = ownTypes.filter((type) => 'fields' in type);
  const named = records.filter(
    ({ simpleName }) => basename(path).startsWith(simpleName) && /^[._-]/.test(basename(path).slice(simpleName.length)),
  );
  const [only, another] = named.length > 0 ? named : records;
  const found = main ?? (another ? undefined : only);
  if (found) return found;
  throw usage(
    `Name the message type with --type. ${path} has these records: ${records.map(({ simpleName }) => simpleName).join(', ') || 'none'}.`,
  );
}
