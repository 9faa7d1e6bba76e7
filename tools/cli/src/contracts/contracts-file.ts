import { readFileSync } from 'node:fs';
import { decodeText } from '@waypost/settings';
import { parse } from 'yaml';
import { z } from 'zod';
import { usage } from '../failure.js';

const KEYS = [
  ...['role', 'topic', 'messageType', 'messageTypeVersion', 'registryUrl'],
  ...['branch', 'commitHash', 'compatibilityMode', 'encryptionKeyId'],
];

const fields = z.record(z.string(), z.unknown());

/** The service passes over a key that it does not know, so a misspelt `branch` would change the verdict unnoticed. */
export function readContracts(file: string): object[] {
  const content = parseFile(file);
  const wrapper = fields.safeParse(content).data;
  if (wrapper) refuseUnknownKeys(wrapper, ['contracts'], file);
  const { data: contracts } = z.array(z.unknown()).safeParse(wrapper ? wrapper.contracts : content);
  if (!contracts) throw usage(`${file} must hold a list of contracts, or an object with that list as "contracts".`);
  return contracts.map((given, index) => {
    const { data: contract } = fields.safeParse(given);
    if (!contract) throw usage(`Contract ${index + 1} of ${file} is no object.${hintOn(JSON.stringify(given))}`);
    refuseUnknownKeys(contract, KEYS, `Contract ${index + 1} of ${file}`);
    return contract;
  });
}

/** JSON or YAML. Values stay text, so that a commit hash of digits is not taken for a number. */
export function parseFile(file: string): unknown {
  let text = '';
  try {
    text = decodeText(readFileSync(file === '-' ? 0 : file), { orWindows1252: file }).replace(/\r\n?/g, '\n');
    return parse(text, { schema: 'failsafe', customTags: ['null'], merge: true });
  } catch (error) {
    throw usage(`${file} cannot be read: ${error instanceof Error ? error.message : ''}${hintOn(text)}`);
  }
}

export function refuseUnknownKeys(object: object, known: string[], place: string): void {
  const unknown = Object.keys(object).find((key) => !known.includes(key));
  if (unknown === undefined) return;
  const hint = hintOn(unknown) || ` There are ${known.join(', ')}.`;
  throw usage(`${place} has the unknown key ${JSON.stringify(unknown.slice(0, 100))}.${hint}`);
}

function hintOn(text: string): string {
  return /(^|[\s",{[])\/[/*]/.test(text) ? ' A comment must start with #, not with // or /*.' : '';
}
