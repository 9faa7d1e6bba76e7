const POWERS: Record<string, number> = { b: 0, byte: 0, bytes: 0, kb: 3, mb: 6, gb: 9, tb: 12 };

/** The bytes of a size such as `1.5 GB`. It throws, with the cause, for anything that people could mean in two ways. */
export function bytesIn(text: string): number {
  const [, number = '', unit = ''] = /^(\d[\d.,]*)\s*(\p{L}*)$/u.exec(text.trim()) ?? [];
  const power = Object.entries(POWERS).find(([name]) => name === unit.toLowerCase())?.[1];
  if (number === '') throw new Error(`“${text}” is not a size. Write it like 500 MB or 1.5 GB.`);
  if (!/^\d+(\.\d{1,2})?$/.test(number))
    throw new Error(`${number} is unclear. Use a point with one or two decimals, and no separator for thousands.`);
  if (power === undefined) throw new Error(`Give ${number} one of the units bytes, kB, MB, GB or TB.`);
  const bytes = Number(`${number}e${power}`);
  if (!Number.isSafeInteger(bytes)) throw new Error(`${text} is not a whole number of bytes below 9,000 TB.`);
  return bytes;
}
