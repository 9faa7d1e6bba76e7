import { createHash } from 'node:crypto';

/** Outside a string it takes a number; inside one it skips to its end, so that digits in text are left alone. */
const STRING_START_OR_NUMBER = /"|-?\d[\d.eE+-]*/g;
const STRING_END_OR_ESCAPE = /"|\\./g;
const UNSTORABLE = /[\0\p{Cs}]/u;

/** The first number in valid JSON text that would come back with another value. */
export function inexactNumberIn(json: string): string | undefined {
  const [outside, inside] = [new RegExp(STRING_START_OR_NUMBER), new RegExp(STRING_END_OR_ESCAPE)];
  for (let match = outside.exec(json); match; match = outside.exec(json)) {
    const [token] = match;
    if (token === '"') {
      inside.lastIndex = outside.lastIndex;
      while (inside.exec(json)?.[0].startsWith('\\'));
      outside.lastIndex = inside.lastIndex || json.length;
    } else if (token !== String(Number(token)) && decimalOf(token) !== decimalOf(String(Number(token)))) {
      return token;
    }
  }
  return undefined;
}

/** One spelling for each decimal value, sign aside: `1.50`, `15e-1` and `0.15e1` all give `15e-1`. */
function decimalOf(number: string): string {
  const [, whole, fraction = '', exponent = '0'] = /^-?(\d+)(?:\.(\d+))?(?:e(.+))?$/i.exec(number) ?? [];
  if (whole === undefined) return number;
  const digits = (whole + fraction).replace(/^0+/, '');
  let end = digits.length;
  while (digits[end - 1] === '0') end--;
  return end === 0 ? '0' : `${digits.slice(0, end)}e${Number(exponent) - fraction.length + digits.length - end}`;
}

/** The path of the first name or text that PostgreSQL cannot hold: one with a NUL or half of a surrogate pair. */
export function unstorableTextIn(value: unknown): string[] | undefined {
  if (typeof value === 'string') return UNSTORABLE.test(value) ? [] : undefined;
  if (typeof value !== 'object' || value === null) return undefined;
  for (const [name, member] of Object.entries(value)) {
    const below = UNSTORABLE.test(name) ? [] : unstorableTextIn(member);
    if (below) return [name, ...below];
  }
  return undefined;
}

/** The same for equal values, whatever the order of their members. It is stored, so it must never change. */
export function hashOf(value: object): string {
  const ordered = (_: string, member: unknown): unknown => {
    if (typeof member !== 'object' || member === null || Array.isArray(member)) return member;
    return Object.fromEntries(Object.entries(member).sort(([one], [other]) => (one < other ? -1 : 1)));
  };
  return createHash('sha256').update(JSON.stringify(value, ordered)).digest('hex');
}
