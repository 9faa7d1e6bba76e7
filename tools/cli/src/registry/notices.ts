import { compareSchemas } from '@waypost/avro';
import { compareMessages, RegistryFault } from '@waypost/registry';
import type { Contents } from './message-types.js';
import { allows, nameOfRetirement, type Retirement } from './retirements.js';
import type { Judgement, NewVersion } from './rules.js';

export interface Notice {
  code: 'UNUSED_SCHEMA' | 'NOT_COMPARED' | 'NOTHING_RETIRED' | 'DECODER_DEFECT';
  message: string;
}

/** What is worth a look, and does not fail the check. */
export function noticesOf(
  base: Contents,
  head: Contents,
  { added, retired }: Judgement,
  asked: Retirement[],
): Notice[] {
  const idle = asked.filter((retirement) => !retired.some((removal) => allows(retirement, removal)));
  const found: [Notice['code'], string[]][] = [
    ['UNUSED_SCHEMA', unusedFilesOf(head).map((file) => `No descriptor names or imports ${file}.`)],
    ['NOT_COMPARED', faultsOf(base).map(({ message }) => `In the base: ${message}`)],
    ['NOTHING_RETIRED', idle.map((one) => `--retire ${nameOfRetirement(one)} names nothing that this change removes.`)],
    ['DECODER_DEFECT', added.flatMap(decoderDefectsOf)],
  ];
  return found.flatMap(([code, messages]) => messages.map((message) => ({ code, message })));
}

function faultsOf({ types, broken }: Contents): RegistryFault[] {
  const schemas = types.flatMap(({ versions }) => versions.map(({ schema }) => schema));
  return [...broken.values(), ...schemas.filter((schema) => schema instanceof RegistryFault)];
}

function unusedFilesOf(contents: Contents): string[] {
  // What cannot be read might name any of them.
  if (faultsOf(contents).length > 0) return [];
  const used = new Set(contents.types.flatMap(({ versions }) => versions.flatMap(({ files }) => [...files.keys()])));
  return contents.schemaFiles.filter((file) => !used.has(file));
}

/** Between a new version and the one before it, in each direction that fits otherwise. */
function decoderDefectsOf({ type, version }: NewVersion): string[] {
  const previous = type.versions[type.versions.indexOf(version) - 1];
  if (!previous) return [];
  return [[version, previous] as const, [previous, version] as const].flatMap(([reader, writer]) => {
    if (reader.schema instanceof RegistryFault || writer.schema instanceof RegistryFault) return [];
    if (compareMessages(reader.schema, writer.schema).length > 0) return [];
    return compareMessages(reader.schema, writer.schema, (...pair) => compareSchemas(...pair).decoderDefects).map(
      ({ message }) =>
        `When ${type.descriptor.messageType} ${reader.entry.version} reads ${writer.entry.version}: ${message}`,
    );
  });
}
