import { JAVA_CLASS } from '../conversions.js';
import { fail, quote } from './position.js';
import type { Name, Properties, Value } from './syntax-tree.js';
import { valueText } from './values.js';

const MAX_INT = 2n ** 31n - 1n;

export function asText(value: Value, what: string): Name {
  return value.kind === 'string' ? { text: value.value, at: value.at } : fail(value.at, `${what} must be a string`);
}

export function asList(value: Value, what: string): readonly Value[] {
  return value.kind === 'array' ? value.items : fail(value.at, `${what} must be an array`);
}

export function asObject(value: Value, what: string): Properties {
  return value.kind === 'object' ? value.members : fail(value.at, `${what} must be an object`);
}

export function asCount(value: Value, what: string): number {
  if (value.kind === 'integer' && value.value >= 0n && value.value <= MAX_INT) return Number(value.value);
  return fail(value.at, `${what} must be a whole number from 0 to ${String(MAX_INT)}`);
}

export function required(object: Value, key: string): Value {
  return asObject(object, 'this value').get(key) ?? fail(object.at, `this object has no ${quote(key)}`);
}

/** JSON generators write null for a property that is not set. */
export function optionalText(properties: Properties, key: string): Name | undefined {
  const value = properties.get(key);
  return value && value.kind !== 'null' ? asText(value, quote(key)) : undefined;
}

export function aliasesOf(properties: Properties): string[] {
  const aliases = properties.get('aliases');
  return aliases ? [...new Set(asList(aliases, '"aliases"').map((alias) => asText(alias, 'an alias').text))] : [];
}

export function checkOrder(properties: Properties): void {
  const order = optionalText(properties, 'order');
  if (order && !/^(?:ascending|descending|ignore)$/i.test(order.text)) {
    fail(order.at, '"order" must be "ascending", "descending" or "ignore"');
  }
}

/** Unknown and ill-formed logical types are kept: some reader may give them a meaning. */
export function logicalTypeOf(properties: Properties, type?: string): string | undefined {
  const name = properties.get('logicalType');
  if (name?.kind !== 'string') return javaClassOf(properties, type);
  if (name.value !== 'decimal') return name.value;
  const [precision, scale] = [properties.get('precision'), properties.get('scale')];
  return `decimal(${precision ? valueText(precision) : '?'},${scale ? valueText(scale) : '0'})`;
}

/** A class into which Java turns a text is a logical type in all but name. */
function javaClassOf(properties: Properties, type?: string): string | undefined {
  if (type !== 'string' && type !== 'map') return undefined;
  const name = properties.get(type === 'map' ? 'java-key-class' : 'java-class');
  return name?.kind === 'string' && name.value !== 'java.lang.String' ? JAVA_CLASS + name.value : undefined;
}
