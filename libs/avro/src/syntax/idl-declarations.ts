import { isLogicalKeyword, parseAnnotations, parseType, type IdlType } from './idl-types.js';
import { declarationHead, namespaceOf } from './names.js';
import { fail, quote } from './position.js';
import { aliasesOf, asCount, checkOrder } from './properties.js';
import type { Scanner } from './scanner.js';
import type { Declaration, DeclarationHead, FieldNode, Message, Properties, TypeNode } from './syntax-tree.js';
import { parseValue } from './values.js';

/** Undefined when no named type starts here. */
export function parseDeclaration(
  scanner: Scanner,
  namespace: string,
  annotations: Properties,
): Declaration | undefined {
  const parseHead = (): DeclarationHead => {
    const name = scanner.expectName('a name');
    if (isLogicalKeyword(name.text)) fail(name.at, `${quote(name.text)} is not a valid name for a type`);
    return declarationHead(name, annotations, namespace);
  };
  if (scanner.acceptKeyword('record') || scanner.acceptKeyword('error')) return parseRecord(scanner, parseHead());
  if (scanner.acceptKeyword('enum')) return parseEnum(scanner, parseHead());
  if (scanner.acceptKeyword('fixed')) return parseFixed(scanner, parseHead());
  return undefined;
}

export function parseMessage(scanner: Scanner, namespace: string): Message {
  const at = scanner.position();
  const response: TypeNode = scanner.acceptKeyword('void')
    ? { kind: 'primitive', at, type: 'null' }
    : parseType(scanner, namespace).node;
  scanner.expectName('the name of a message');
  const parameters = scanner.list('(', ')', () => parseVariable(scanner, parseType(scanner, namespace)));
  const results = [response];
  if (scanner.acceptKeyword('oneway')) {
    if (response.kind !== 'primitive' || response.type !== 'null') fail(at, 'a one-way message must return void');
  } else if (scanner.acceptKeyword('throws')) {
    do {
      const error = scanner.expectName('the name of an error');
      results.push({ kind: 'reference', at: error.at, name: error.text, namespace });
    } while (scanner.accept(','));
  }
  scanner.expect(';');
  return { kind: 'message', parameters, results };
}

function parseRecord(scanner: Scanner, head: DeclarationHead): Declaration {
  const namespace = namespaceOf(head.fullName);
  const fields: FieldNode[] = [];
  scanner.expect('{');
  while (!scanner.accept('}')) {
    if (scanner.atEnd()) scanner.unexpected('"}"');
    const type = parseType(scanner, namespace);
    do fields.push(parseVariable(scanner, type));
    while (scanner.accept(','));
    scanner.expect(';');
  }
  return { kind: 'record', ...head, fields };
}

function parseVariable(scanner: Scanner, type: IdlType): FieldNode {
  const annotations = parseAnnotations(scanner);
  checkOrder(annotations);
  const name = scanner.expectName('the name of a field');
  const defaultValue = scanner.accept('=') ? parseValue(scanner, 'idl') : undefined;
  const node = defaultValue && defaultValue.kind !== 'null' ? (type.nullLast ?? type.node) : type.node;
  return { name, aliases: aliasesOf(annotations), type: node, defaultValue };
}

function parseEnum(scanner: Scanner, head: DeclarationHead): Declaration {
  const symbols = scanner.list('{', '}', () => {
    parseAnnotations(scanner);
    return scanner.expectName('a symbol');
  });
  if (!scanner.accept('=')) return { kind: 'enum', ...head, symbols };
  const defaultSymbol = scanner.expectName('the default symbol');
  scanner.expect(';');
  return { kind: 'enum', ...head, symbols, defaultSymbol };
}

function parseFixed(scanner: Scanner, head: DeclarationHead): Declaration {
  scanner.expect('(');
  const size = asCount(parseValue(scanner, 'idl'), 'the size');
  scanner.expect(')');
  scanner.expect(';');
  return { kind: 'fixed', ...head, size };
}
