import { InvalidArgumentError } from 'commander';
import { z } from 'zod';

export function uuid(text: string): string {
  if (!z.guid().safeParse(text).success) throw new InvalidArgumentError('It must be a UUID.');
  return text.toLowerCase();
}

/** A time without a zone is refused, since the user and the exchange may be in different ones. */
export function dayOrTime(text: string): Date {
  if (!z.union([z.iso.date(), z.iso.datetime({ offset: true })]).safeParse(text).success)
    throw new InvalidArgumentError('It must be a day such as 2026-01-31, or a time such as 2026-01-31T08:00:00+01:00.');
  return new Date(text);
}

/** For an option that may be given several times. */
export function each<Value>(parse: (text: string) => Value): (text: string, earlier?: Value[]) => Value[] {
  return (text, earlier = []) => [...earlier, parse(text)];
}
