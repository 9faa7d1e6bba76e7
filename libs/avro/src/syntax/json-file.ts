import { readField, readType } from './json-types.js';
import { fullNameOf, namespaceOf } from './names.js';
import { asList, asObject, asText, required } from './properties.js';
import type { Scanner } from './scanner.js';
import type { Message, Statement, SyntaxTree, Value } from './syntax-tree.js';
import { parseValue } from './values.js';

export function parseSchemaFile(scanner: Scanner): SyntaxTree {
  const statements: Statement[] = [];
  return { statements, main: readType(parseValue(scanner, 'json'), '', statements) };
}

export function parseProtocolFile(scanner: Scanner): SyntaxTree {
  const protocol = parseValue(scanner, 'json');
  const properties = asObject(protocol, 'a protocol');
  const namespace = namespaceOf(fullNameOf(asText(required(protocol, 'protocol'), '"protocol"'), properties, ''));
  const statements: Statement[] = [];
  const types = properties.get('types');
  if (types) {
    const results = asList(types, '"types"').map((type) => readType(type, namespace, statements));
    // Nothing else refers to the entries of "types", and they must be checked even when they are not named.
    statements.push({ kind: 'message', parameters: [], results });
  }
  const messages = properties.get('messages');
  const hasNone = !messages || (messages.kind === 'array' && messages.items.length === 0);
  for (const message of hasNone ? [] : asObject(messages, '"messages"').values()) {
    statements.push(readMessage(message, namespace, statements));
  }
  return { statements };
}

function readMessage(message: Value, namespace: string, statements: Statement[]): Message {
  const properties = asObject(message, 'a message');
  const request = asList(required(message, 'request'), '"request"');
  const oneWay = properties.get('one-way');
  const response =
    oneWay?.kind === 'boolean' && oneWay.value ? properties.get('response') : required(message, 'response');
  const errors = properties.get('errors');
  const results = [...(response ? [response] : []), ...(errors ? asList(errors, '"errors"') : [])];
  return {
    kind: 'message',
    parameters: request.map((parameter) => readField(parameter, namespace, statements)),
    results: results.map((result) => readType(result, namespace, statements)),
  };
}
