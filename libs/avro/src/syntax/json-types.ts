import { isPrimitiveType } from '../schema.js';
import { declarationHead, namespaceOf } from './names.js';
import type { Position } from './position.js';
import {
  aliasesOf,
  asCount,
  asList,
  asObject,
  asText,
  checkOrder,
  logicalTypeOf,
  optionalText,
  required,
} from './properties.js';
import type { FieldNode, Reference, Statement, TypeNode, Value } from './syntax-tree.js';

const NUMBER_AS_TEXT = /^[+-]?(?:NaN|Infinity|(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?)$/;

/** Named types that are declared in place are appended to `statements`, as are references. */
export function readType(value: Value, namespace: string, statements: Statement[]): TypeNode {
  const { at } = value;
  if (value.kind === 'string') return readTypeName(value.value, at, namespace, statements);
  if (value.kind === 'array') {
    return { kind: 'union', at, branches: value.items.map((branch) => readType(branch, namespace, statements)) };
  }
  const properties = asObject(value, 'a type that is neither a name nor a union');
  const type = asText(required(value, 'type'), '"type"');
  const logicalType = logicalTypeOf(properties, type.text);
  if (isPrimitiveType(type.text)) return { kind: 'primitive', at, type: type.text, logicalType };
  switch (type.text) {
    case 'array':
    case 'map': {
      const element = readType(required(value, type.text === 'array' ? 'items' : 'values'), namespace, statements);
      return { kind: type.text, at, element, logicalType };
    }
    case 'record':
    case 'error':
    case 'enum':
    case 'fixed':
      return readDeclaration(type.text, value, namespace, statements);
    default:
      return readTypeName(type.text, type.at, namespace, statements);
  }
}

export function readField(value: Value, namespace: string, statements: Statement[]): FieldNode {
  const properties = asObject(value, 'a field');
  checkOrder(properties);
  const name = asText(required(value, 'name'), '"name"');
  const type = readType(required(value, 'type'), namespace, statements);
  return { name, aliases: aliasesOf(properties), type, defaultValue: readDefault(properties.get('default'), type) };
}

/** JSON has no NaN or Infinity, so Avro takes a string as the default of a float or double. */
function readDefault(value: Value | undefined, type: TypeNode): Value | undefined {
  const isFloating = type.kind === 'primitive' && (type.type === 'float' || type.type === 'double');
  if (!isFloating || value?.kind !== 'string' || !NUMBER_AS_TEXT.test(value.value)) return value;
  return { kind: 'float', at: value.at, value: Number(value.value) };
}

function readTypeName(name: string, at: Position, namespace: string, statements: Statement[]): TypeNode {
  if (isPrimitiveType(name)) return { kind: 'primitive', at, type: name };
  const reference: Reference = { kind: 'reference', at, name, namespace };
  statements.push(reference);
  return reference;
}

function readDeclaration(type: string, value: Value, namespace: string, statements: Statement[]): Reference {
  const properties = asObject(value, 'a named type');
  const head = declarationHead(asText(required(value, 'name'), '"name"'), properties, namespace);
  if (type === 'fixed') {
    statements.push({ kind: 'fixed', ...head, size: asCount(required(value, 'size'), '"size"') });
  } else if (type === 'enum') {
    const symbols = asList(required(value, 'symbols'), '"symbols"').map((symbol) => asText(symbol, 'a symbol'));
    statements.push({ kind: 'enum', ...head, symbols, defaultSymbol: optionalText(properties, 'default') });
  } else {
    // A record is known by name before its fields are read, since they may refer to it.
    const fields: FieldNode[] = [];
    statements.push({ kind: 'record', ...head, fields });
    for (const field of asList(required(value, 'fields'), '"fields"')) {
      fields.push(readField(field, namespaceOf(head.fullName), statements));
    }
  }
  return { kind: 'reference', at: value.at, name: head.fullName, namespace: '' };
}
