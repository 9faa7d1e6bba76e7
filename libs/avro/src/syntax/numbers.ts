import type { Position } from './position.js';
import type { Scanner } from './scanner.js';
import type { Dialect } from './strings.js';
import type { Value } from './syntax-tree.js';

const FLOATS: Record<Dialect, RegExp> = {
  idl: /[+-]?(?:NaN|Infinity|(?:(?:\d+\.\d*|\.\d+)(?:[eE][+-]?\d+)?|\d+[eE][+-]?\d+)[fFdD]?|\d+[fFdD])/y,
  json: /-?(?:0|[1-9]\d*)(?:\.\d+(?:[eE][+-]?\d+)?|[eE][+-]?\d+)/y,
};
const INTEGERS: Record<Dialect, RegExp> = {
  idl: /-?(?:0[xX][\da-fA-F]+|0[0-7]*|[1-9]\d*)[lL]?/y,
  json: /-?(?:0|[1-9]\d*)/y,
};
const HEX_FLOAT = /[+-]?0[xX](?:[\da-fA-F]+(?:\.[\da-fA-F]*)?|\.[\da-fA-F]+)[pP][+-]?\d+[fFdD]?/y;

/** Far more than a long has. Longer literals are read as floats, since converting them exactly is slow. */
const MAX_INTEGER_LENGTH = 100;

export function parseNumber(scanner: Scanner, dialect: Dialect): Value | undefined {
  const at = scanner.position();
  const hexFloat = dialect === 'idl' ? scanner.acceptPattern(HEX_FLOAT) : undefined;
  if (hexFloat !== undefined) return { kind: 'float', at, value: hexFloatValue(hexFloat) };
  const float = scanner.acceptPattern(FLOATS[dialect]);
  if (float !== undefined) return { kind: 'float', at, value: parseFloat(float) };
  const integer = scanner.acceptPattern(INTEGERS[dialect]);
  return integer === undefined ? undefined : integerValue(integer, at);
}

function integerValue(literal: string, at: Position): Value {
  if (literal.length > MAX_INTEGER_LENGTH) return { kind: 'float', at, value: parseFloat(literal) };
  const magnitude = BigInt(literal.replace(/^-|[lL]$/g, '').replace(/^0(?=\d)/, '0o'));
  return { kind: 'integer', at, value: literal.startsWith('-') ? -magnitude : magnitude };
}

function hexFloatValue(literal: string): number {
  const [mantissa = '', exponent = ''] = literal.split(/[pP]/);
  const fractionDigits = mantissa.split('.')[1]?.length ?? 0;
  return parseInt(mantissa.replace('.', ''), 16) * 2 ** (parseInt(exponent, 10) - 4 * fractionDigits);
}
