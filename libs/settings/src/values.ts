import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { decodeText } from './decode-text.js';

// The file and the environment both give text, so each kind of value is parsed from a string.

const SECONDS_PER_UNIT = { s: 1, m: 60, h: 3600, d: 86_400 };
const LONGEST_SECONDS = 3650 * SECONDS_PER_UNIT.d;

export function text(): z.ZodString {
  return z.string({ error: (issue) => (issue.input === undefined ? 'is required' : 'must be a single value') });
}

export function integer(min: number, max: number): z.ZodType<number, string> {
  const error = `must be a whole number from ${min} to ${max}`;
  return text()
    .trim()
    .regex(/^\d+(_\d{3})*$/, error)
    .transform((digits) => Number(digits.replaceAll('_', '')))
    .refine((value) => value >= min && value <= max, error);
}

export function port(): z.ZodType<number, string> {
  return integer(1, 65_535);
}

export function flag(): z.ZodType<boolean, string> {
  return text()
    .trim()
    .pipe(z.stringbool({ error: 'must be true or false' }));
}

/** A length of time such as `90s` or `14d`, as milliseconds. */
export function duration(longestSeconds: number = LONGEST_SECONDS): z.ZodType<number, string> {
  return text()
    .trim()
    .toLowerCase()
    .regex(/^\d+ ?[smhd]$/, 'must be a whole number and a unit (s, m, h or d), such as 14d')
    .transform((value) => parseInt(value, 10) * SECONDS_PER_UNIT[z.enum(['s', 'm', 'h', 'd']).parse(value.at(-1))])
    .refine((seconds) => seconds >= 1 && seconds <= longestSeconds, `must be from 1s to ${longestSeconds}s`)
    .transform((seconds) => seconds * 1000)
    .meta({ isDuration: true });
}

/** In the largest unit that gives a whole number. */
export function durationText(milliseconds: number): string {
  const seconds = milliseconds / 1000;
  const [unit, size] = Object.entries(SECONDS_PER_UNIT).findLast(([, each]) => seconds % each === 0) ?? ['s', 1];
  return `${seconds / size}${unit}`;
}

export function httpUrl(): z.ZodType<string, string> {
  return text()
    .trim()
    .pipe(z.url({ protocol: /^https?$/, error: 'must be an http or https URL' }));
}

/** For an address that is logged, and whose credentials have settings of their own. */
export function httpUrlWithoutUser(): z.ZodType<string, string> {
  return httpUrl().refine((url) => !/^\w+:\/\/[^/]*@/.test(url), 'must hold no user: set username and password');
}

/** A group of settings that may be left out as a whole, in which case the defaults of its members apply. */
export function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodPrefault<z.ZodObject<Shape>> {
  const object = z.object(shape);
  return object.prefault({} as z.input<typeof object>);
}

/** The path of a text file, which is read at the start. */
export function fileContent(): z.ZodType<string, string> {
  return text().transform((path, context) => {
    try {
      return decodeText(readFileSync(path), { orWindows1252: path });
    } catch {
      context.addIssue('must name a file that can be read');
      return z.NEVER;
    }
  });
}
