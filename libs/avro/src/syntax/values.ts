import { parseNumber } from './numbers.js';
import type { Scanner } from './scanner.js';
import { parseString, type Dialect } from './strings.js';
import type { Value } from './syntax-tree.js';

/** Unlike `JSON.parse`, this keeps positions and 64-bit integers, limits nesting, and allows comments as Avro does. */
export function parseValue(scanner: Scanner, dialect: Dialect): Value {
  const at = scanner.position();
  if (scanner.sees('"')) return { kind: 'string', at, value: parseString(scanner, dialect) };
  if (scanner.sees('['))
    return { kind: 'array', at, items: scanner.list('[', ']', () => parseValue(scanner, dialect)) };
  if (scanner.sees('{')) {
    return { kind: 'object', at, members: new Map(scanner.list('{', '}', () => parseMember(scanner, dialect))) };
  }
  if (scanner.acceptKeyword('null')) return { kind: 'null', at };
  if (scanner.acceptKeyword('true')) return { kind: 'boolean', at, value: true };
  if (scanner.acceptKeyword('false')) return { kind: 'boolean', at, value: false };
  return parseNumber(scanner, dialect) ?? scanner.unexpected('a JSON value');
}

function parseMember(scanner: Scanner, dialect: Dialect): [string, Value] {
  const key = parseString(scanner, dialect);
  scanner.expect(':');
  return [key, parseValue(scanner, dialect)];
}

/** Equal for equal values, however they were spaced. */
export function valueText(value: Value): string {
  switch (value.kind) {
    case 'null':
      return 'null';
    case 'string':
      return JSON.stringify(value.value);
    case 'array':
      return `[${value.items.map(valueText).join()}]`;
    case 'object': {
      const members = [...value.members].map(([key, member]) => `${JSON.stringify(key)}:${valueText(member)}`);
      return `{${members.sort().join()}}`;
    }
    default:
      return String(value.value);
  }
}
