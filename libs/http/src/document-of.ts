import type { z } from 'zod';

/** The fields of a row that a document has and that are set, so that nothing else of the row can get out. */
export function documentOf<Shape extends z.ZodRawShape>(
  { shape }: z.ZodObject<Shape>,
  row: Partial<Record<keyof Shape, unknown>>,
): object {
  return Object.fromEntries(Object.keys(shape).map((name) => [name, row[name] ?? undefined]));
}
