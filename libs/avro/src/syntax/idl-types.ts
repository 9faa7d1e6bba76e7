import { isPrimitiveType, type PrimitiveType } from '../schema.js';
import { fail, quote, type Position } from './position.js';
import { asCount, logicalTypeOf } from './properties.js';
import type { Scanner } from './scanner.js';
import type { Properties, TypeNode, Value } from './syntax-tree.js';
import { parseValue, valueText } from './values.js';

const LOGICAL_KEYWORDS: ReadonlyMap<string, { type: PrimitiveType; logicalType: string }> = new Map([
  ['date', { type: 'int', logicalType: 'date' }],
  ['time_ms', { type: 'int', logicalType: 'time-millis' }],
  ['timestamp_ms', { type: 'long', logicalType: 'timestamp-millis' }],
  ['local_timestamp_ms', { type: 'long', logicalType: 'local-timestamp-millis' }],
  ['uuid', { type: 'string', logicalType: 'uuid' }],
]);

export interface IdlType {
  readonly node: TypeNode;
  /** For `T?`, the same union with null last, which a field takes when its default is not null. */
  readonly nullLast?: TypeNode;
}

export function isLogicalKeyword(name: string): boolean {
  return LOGICAL_KEYWORDS.has(name);
}

export function parseAnnotations(scanner: Scanner): Properties {
  const annotations = new Map<string, Value>();
  while (scanner.accept('@')) {
    const name = scanner.expectName('the name of an annotation');
    scanner.expect('(');
    annotations.set(name.text, parseValue(scanner, 'idl'));
    scanner.expect(')');
  }
  return annotations;
}

export function parseType(scanner: Scanner, namespace: string): IdlType {
  const annotations = parseAnnotations(scanner);
  const node = parseBareType(scanner, namespace, annotations);
  if (!scanner.sees('?')) return { node };
  const at = scanner.position();
  if (node.kind !== 'primitive' && node.kind !== 'reference') {
    fail(at, '"?" may follow only a primitive or named type; use a union with null');
  }
  scanner.expect('?');
  const nullNode: TypeNode = { kind: 'primitive', at, type: 'null' };
  return {
    node: { kind: 'union', at: node.at, branches: [nullNode, node] },
    nullLast: { kind: 'union', at: node.at, branches: [node, nullNode] },
  };
}

/** Keywords that take brackets are ordinary names without them. */
function parseBareType(scanner: Scanner, namespace: string, annotations: Properties): TypeNode {
  const word = scanner.peekWord();
  const { text: name, at } = scanner.expectName('a type');
  if (isPrimitiveType(word))
    return { kind: 'primitive', at, type: word, logicalType: logicalTypeOf(annotations, word) };
  const keyword = LOGICAL_KEYWORDS.get(word);
  if (keyword) {
    refuseOverride(annotations, 'logicalType', JSON.stringify(keyword.logicalType));
    return { kind: 'primitive', at, ...keyword };
  }
  if (word === 'decimal' && scanner.sees('(')) return parseDecimal(scanner, at, annotations);
  if ((word === 'array' || word === 'map') && scanner.sees('<')) {
    scanner.open('<');
    const element = parseType(scanner, namespace).node;
    scanner.close('>');
    return { kind: word, at, element, logicalType: logicalTypeOf(annotations, word) };
  }
  if (word === 'union' && scanner.sees('{')) {
    if (annotations.has('logicalType')) fail(at, 'a union cannot have a logical type; put it on the branch');
    return { kind: 'union', at, branches: scanner.list('{', '}', () => parseType(scanner, namespace).node) };
  }
  if (annotations.size > 0) {
    fail(at, `the reference to ${quote(name)} cannot be annotated; a field's annotations go before the field's name`);
  }
  return { kind: 'reference', at, name, namespace };
}

function parseDecimal(scanner: Scanner, at: Position, annotations: Properties): TypeNode {
  scanner.expect('(');
  const precision = asCount(parseValue(scanner, 'idl'), 'the precision');
  const scale = scanner.accept(',') ? asCount(parseValue(scanner, 'idl'), 'the scale') : 0;
  scanner.expect(')');
  if (precision === 0 || scale > precision) fail(at, 'a decimal needs a precision above 0 and no less than its scale');
  refuseOverride(annotations, 'logicalType', '"decimal"');
  refuseOverride(annotations, 'precision', String(precision));
  refuseOverride(annotations, 'scale', String(scale));
  return { kind: 'primitive', at, type: 'bytes', logicalType: `decimal(${precision},${scale})` };
}

function refuseOverride(annotations: Properties, key: string, implied: string): void {
  const value = annotations.get(key);
  if (value && valueText(value) !== implied) fail(value.at, `@${key} contradicts the type, which implies ${implied}`);
}
