import { isNamed, type Schema } from '../schema.js';

const SHOWN_ITEMS = 8;
const SHOWN_LEVELS = 3;
const SHOWN_LOGICAL_TYPE_LENGTH = 100;

/** A type much as IDL writes it, shortened so that a message stays a sentence. */
export function describeType(schema: Schema, levels = SHOWN_LEVELS): string {
  if (levels === 0) return '…';
  if (schema.type === 'union') {
    return `union { ${describeList(schema.branches, (branch) => describeType(branch, levels - 1))} }`;
  }
  const note = schema.logicalType === undefined ? '' : ` (${printable(schema.logicalType)})`;
  if (schema.type === 'array') return `array<${describeType(schema.items, levels - 1)}>${note}`;
  if (schema.type === 'map') return `map<${describeType(schema.values, levels - 1)}>${note}`;
  if (schema.type === 'fixed') return `fixed ${schema.fullName}(${schema.size})${note}`;
  return isNamed(schema) ? `${schema.type} ${schema.fullName}${note}` : `${schema.type}${note}`;
}

export function describeList<T>(items: readonly T[], describe: (item: T) => string): string {
  const shown = items.slice(0, SHOWN_ITEMS).map(describe).join(', ');
  return items.length > SHOWN_ITEMS ? `${shown} and ${items.length - SHOWN_ITEMS} more` : shown;
}

/** Unlike a name, a logical type may be any text. */
function printable(logicalType: string): string {
  return JSON.stringify(logicalType.slice(0, SHOWN_LOGICAL_TYPE_LENGTH)).slice(1, -1);
}
