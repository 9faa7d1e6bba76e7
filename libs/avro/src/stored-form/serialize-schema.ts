import type { Schema } from '../schema.js';
import { type Format, type StoredForm } from './stored-form.js';
import { TypeTable } from './type-table.js';

/**
 * A self-contained, deterministic and flat JSON text of a type and all it reaches, with all that the check needs.
 * It suits a PostgreSQL text column, since `JSON.stringify` escapes NUL and lone surrogates. With `newest` set
 * to an earlier format, it leaves out what that format cannot hold.
 */
export function serializeSchema(schema: Schema, newest: Format = 2): string {
  const table = new TypeTable(newest);
  const root = table.indexOf(schema);
  const types = table.complete();
  const stored: StoredForm = { format: table.format, root, types };
  return JSON.stringify(stored);
}
