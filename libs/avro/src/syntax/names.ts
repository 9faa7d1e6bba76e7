import { isPrimitiveType, simpleNameOf } from '../schema.js';
import { fail, quote } from './position.js';
import { aliasesOf, logicalTypeOf, optionalText } from './properties.js';
import type { DeclarationHead, Name, Properties } from './syntax-tree.js';

const IDENTIFIER = /^[\p{L}_][\p{L}\p{Nd}_]*$/u;

/** A namespace is repeated in every name under it, so a huge one would multiply the size of a file. */
const MAX_NAME_LENGTH = 500;

/** A name with a dot is full already; a leading dot stands for no namespace. */
export function qualify(name: string, namespace: string): string {
  if (name.lastIndexOf('.') === 0) return name.slice(1);
  return name.includes('.') || namespace === '' ? name : `${namespace}.${name}`;
}

export function namespaceOf(fullName: string): string {
  return fullName.slice(0, Math.max(0, fullName.lastIndexOf('.')));
}

export function checkIdentifier(name: Name): void {
  checkLength(name);
  if (!IDENTIFIER.test(name.text)) fail(name.at, `${quote(name.text)} is not a valid name`);
}

export function checkLength(name: Name): void {
  if (name.text.length > MAX_NAME_LENGTH) {
    fail(name.at, `this name is longer than the limit of ${MAX_NAME_LENGTH} characters`);
  }
}

export function fullNameOf(name: Name, properties: Properties, enclosingNamespace: string): string {
  const fullName = qualify(name.text, optionalText(properties, 'namespace')?.text ?? enclosingNamespace);
  checkLength({ text: fullName, at: name.at });
  return fullName;
}

export function declarationHead(name: Name, properties: Properties, enclosingNamespace: string): DeclarationHead {
  const fullName = fullNameOf(name, properties, enclosingNamespace);
  if (!fullName.split('.').every((part) => IDENTIFIER.test(part)) || isPrimitiveType(simpleNameOf(fullName))) {
    fail(name.at, `${quote(fullName)} is not a valid name for a type`);
  }
  const namespace = namespaceOf(fullName);
  const aliases = aliasesOf(properties).map((alias) => qualify(alias, namespace));
  return { at: name.at, fullName, aliases, logicalType: logicalTypeOf(properties) };
}
