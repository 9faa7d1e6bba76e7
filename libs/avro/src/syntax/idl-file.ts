import { parseDeclaration, parseMessage } from './idl-declarations.js';
import { parseAnnotations, parseType } from './idl-types.js';
import { checkLength, fullNameOf, namespaceOf } from './names.js';
import type { Scanner } from './scanner.js';
import { parseString } from './strings.js';
import type { Format, Import, Properties, Statement, SyntaxTree, TypeNode } from './syntax-tree.js';

const IMPORT_FORMATS: readonly Format[] = ['idl', 'schema', 'protocol'];

export function parseIdlFile(scanner: Scanner): SyntaxTree {
  const annotations = parseAnnotations(scanner);
  return scanner.acceptKeyword('protocol') ? parseProtocol(scanner, annotations) : parseSchemas(scanner, annotations);
}

function parseProtocol(scanner: Scanner, protocolAnnotations: Properties): SyntaxTree {
  const namespace = namespaceOf(fullNameOf(scanner.expectName('the name of the protocol'), protocolAnnotations, ''));
  const statements: (Statement | Import)[] = [];
  scanner.expect('{');
  while (!scanner.accept('}')) {
    if (scanner.atEnd()) scanner.unexpected('"}"');
    const annotations = parseAnnotations(scanner);
    if (scanner.peekWord() === '') scanner.unexpected('an import, a named type or a message');
    statements.push(parseImportOrDeclaration(scanner, namespace, annotations) ?? parseMessage(scanner, namespace));
  }
  return { statements };
}

/** Annotations at the very start belong to the first named type, so the file then has no header. */
function parseSchemas(scanner: Scanner, firstAnnotations: Properties): SyntaxTree {
  const hasHeader = firstAnnotations.size === 0;
  const namespace = hasHeader ? parseNamespace(scanner) : '';
  const main = hasHeader ? parseMain(scanner, namespace) : undefined;
  const statements: (Statement | Import)[] = [];
  let annotations = hasHeader ? parseAnnotations(scanner) : firstAnnotations;
  while (annotations.size > 0 || !scanner.atEnd()) {
    statements.push(
      parseImportOrDeclaration(scanner, namespace, annotations) ?? scanner.unexpected('an import or a named type'),
    );
    annotations = parseAnnotations(scanner);
  }
  return { statements, main };
}

function parseNamespace(scanner: Scanner): string {
  if (!scanner.acceptKeyword('namespace')) return '';
  const namespace = scanner.expectName('a namespace');
  checkLength(namespace);
  scanner.expect(';');
  return namespace.text;
}

function parseMain(scanner: Scanner, namespace: string): TypeNode | undefined {
  if (!scanner.acceptKeyword('schema')) return undefined;
  const { node } = parseType(scanner, namespace);
  scanner.expect(';');
  return node;
}

function parseImportOrDeclaration(
  scanner: Scanner,
  namespace: string,
  annotations: Properties,
): Statement | Import | undefined {
  if (annotations.size > 0 || !scanner.acceptKeyword('import'))
    return parseDeclaration(scanner, namespace, annotations);
  const format = IMPORT_FORMATS.find((keyword) => scanner.acceptKeyword(keyword));
  if (!format) return scanner.unexpected('"idl", "schema" or "protocol"');
  const at = scanner.position();
  const path = parseString(scanner, 'idl');
  scanner.expect(';');
  return { kind: 'import', at, format, path };
}
