import type { Schema } from '../schema.js';
import { FORMAT, type StoredForm } from './stored-form.js';
import { TypeTable } from './type-table.js';

/**
 * A self-contained, deterministic and flat JSON text of a type and all it reaches, with all that the check needs.
 * It suits a PostgreSQL text column, since `JSON.stringify` escapes NUL and lone surrogates.
 */
export function serializeSchema(schema: Schema): string {
  const table = new TypeTable();
  const root = table.indexOf(schema);
  const stored: StoredForm = { format: FORMAT, root, types: table.complete() };
  return JSON.stringify(stored);
}
