import { readdirSync, readFileSync } from 'node:fs';

/** Every pattern of every committed description. */
export function publishedPatterns() {
  const patterns = new Set();
  for (const file of readdirSync('docs/openapi')) {
    JSON.parse(readFileSync(`docs/openapi/${file}`, 'utf8'), (key, value) => {
      if (key === 'pattern' && typeof value === 'string') patterns.add(value);
      return value;
    });
  }
  return [...patterns];
}

const VALID = ['shop', '12', '12-3', 'org.shop:order-1', 'a1'.repeat(32), '1_3f2b8c1e-5d47-4a09-9c63-7e1a2b4d6f80_2'];
/** The characters on which the languages' classes disagree, and the letters of `\p{Cc}`. */
const TELLING = [...'pCcs{} .\t\n\r\0\x1c\x7f\x85\xa0\u2028\ufeffé٣😀'];

/** Texts that some pattern accepts, and each of those with a telling character in place of its first, or added. */
export const SAMPLES = [
  ...VALID,
  ...TELLING,
  '',
  '..',
  ...VALID.flatMap((text) => TELLING.flatMap((odd) => [odd + text.slice(1), odd + text, text + odd])),
];

export const matchesOf = (pattern, flags) => SAMPLES.filter((text) => new RegExp(pattern, flags).test(text));
