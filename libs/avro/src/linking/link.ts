import { simpleNameOf, type Field, type NamedSchema, type SchemaSet } from '../schema.js';
import { checkIdentifier } from '../syntax/names.js';
import { fail, quote } from '../syntax/position.js';
import {
  isDeclaration,
  type Declaration,
  type FieldNode,
  type Name,
  type Statement,
  type SyntaxTree,
  type Value,
} from '../syntax/syntax-tree.js';
import { judgeDefaults, type OpenField } from './defaults.js';
import { Redefinitions } from './redefinition.js';
import { Scope } from './scope.js';

/**
 * Turns statements into schemas. All named types exist before any field is resolved, which allows forward and cyclic
 * references and means that nothing recurses along a chain of named types.
 */
export function link(entryTree: SyntaxTree, statements: readonly Statement[]): SchemaSet {
  const scope = new Scope();
  const declared = declareTypes(statements, scope);
  const redefinitions = new Redefinitions((node) => scope.resolve(node));
  const defaults = new Map<OpenField, Value>();
  for (const statement of statements) {
    if (statement.kind === 'message') {
      addFields([], statement.parameters, scope, defaults);
      for (const result of statement.results) scope.resolve(result);
    } else if (isDeclaration(statement)) {
      const first = declared.get(statement.fullName);
      if (first && first.declaration !== statement) redefinitions.check(first.declaration, statement);
      else if (first && statement.kind === 'record') addFields(first.fields, statement.fields, scope, defaults);
    }
  }
  judgeDefaults(defaults);

  const ownNames = new Set(entryTree.statements.filter(isDeclaration).map(({ fullName }) => fullName));
  const namedTypes = [...scope.types.values()];
  const ownTypes = namedTypes.filter(({ fullName }) => ownNames.has(fullName));
  return { namedTypes, ownTypes, ...(entryTree.main && { main: scope.resolve(entryTree.main) }) };
}

interface Declared {
  readonly declaration: Declaration;
  /** A record's own list, still to be filled. */
  readonly fields: Field[];
}

function declareTypes(statements: readonly Statement[], scope: Scope): Map<string, Declared> {
  const declared = new Map<string, Declared>();
  for (const statement of statements) {
    if (statement.kind === 'reference') {
      scope.bindEarly(statement);
    } else if (isDeclaration(statement) && !declared.has(statement.fullName)) {
      const fields: Field[] = [];
      declared.set(statement.fullName, { declaration: statement, fields });
      scope.types.set(statement.fullName, namedSchema(statement, fields));
    }
  }
  return declared;
}

function namedSchema(declaration: Declaration, fields: readonly Field[]): NamedSchema {
  const { fullName, aliases, logicalType } = declaration;
  const head = { fullName, simpleName: simpleNameOf(fullName), aliases, logicalType };
  if (declaration.kind === 'record') return { type: 'record', ...head, fields };
  if (declaration.kind === 'fixed') return { type: 'fixed', ...head, size: declaration.size };
  const symbols = distinctNames(declaration.symbols, 'symbol');
  const { defaultSymbol } = declaration;
  if (defaultSymbol && !symbols.has(defaultSymbol.text)) {
    fail(defaultSymbol.at, `the default ${quote(defaultSymbol.text)} is not a symbol of ${fullName}`);
  }
  return { type: 'enum', ...head, symbols: [...symbols], defaultSymbol: defaultSymbol?.text };
}

function addFields(fields: Field[], nodes: readonly FieldNode[], scope: Scope, defaults: Map<OpenField, Value>): void {
  const names = nodes.map(({ name }) => name);
  distinctNames(names, 'field');
  for (const { name, aliases, type, defaultValue } of nodes) {
    const field = { name: name.text, aliases, schema: scope.resolve(type), hasDefault: false };
    fields.push(field);
    if (defaultValue) defaults.set(field, defaultValue);
  }
}

function distinctNames(names: readonly Name[], what: string): Set<string> {
  const distinct = new Set<string>();
  for (const name of names) {
    checkIdentifier(name);
    if (distinct.has(name.text)) fail(name.at, `the ${what} ${quote(name.text)} is declared twice`);
    distinct.add(name.text);
  }
  return distinct;
}
