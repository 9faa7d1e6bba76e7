import { z } from 'zod';

/** An item's place in the order of a search. It holds no filter, so another caller's cursor shows nothing of theirs. */
export type Place = [modifiedMs: number, id: string];

/** Enough for the longest id. */
export const LONGEST_CURSOR = 1400;

export function cursorOf([modifiedMs, id]: Place): string {
  return Buffer.from(`${modifiedMs} ${id}`).toString('base64url');
}

export const cursor = z.string().transform((text, context): Place => {
  const [, modifiedMs, id = ''] = /^(-?\d{1,15}) (.+)$/s.exec(Buffer.from(text, 'base64url').toString()) ?? [];
  const place: Place = [Number(modifiedMs), id];
  if (modifiedMs && cursorOf(place) === text) return place;
  context.addIssue('must be the next of an earlier page');
  return z.NEVER;
});
