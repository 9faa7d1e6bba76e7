import { EntitySchema, type EntitySchemaColumnOptions } from 'typeorm';

/** TypeORM's options for a column, with the type of its values. Its name is its key in snake case, unless it has one. */
export interface Column<Value> extends EntitySchemaColumnOptions {
  type: 'text' | 'uuid' | 'bigint' | 'integer' | 'boolean' | 'timestamptz' | 'bytea' | 'jsonb';
  /** How prepared SQL reads it, if not as it is. */
  read?: (column: string) => string;
  /** Never set: it only carries the type. */
  value?: Value;
}

type Columns = Record<string, Column<unknown>>;
export type RowOf<Some> = { [Key in keyof Some]: Some[Key] extends Column<infer Value> ? Value : never };
/** A row on its way in: every column must be named, and one without a value is undefined. */
export type ValuesFor<Some> = {
  [Key in keyof Some]: null extends RowOf<Some>[Key] ? NonNullable<RowOf<Some>[Key]> | undefined : RowOf<Some>[Key];
};

export const text: Column<string> = { type: 'text' };
export const texts: Column<string[]> = { type: 'text', array: true };
export const uuid: Column<string> = { type: 'uuid' };
export const flag: Column<boolean> = { type: 'boolean' };
export const time: Column<Date> = { type: 'timestamptz' };
export const integer: Column<number> = { type: 'integer' };
/** In decimal digits, since it may be beyond what a number holds exactly. */
export const counter: Column<string> = { type: 'bigint' };
export const amount: Column<number> = {
  type: 'bigint',
  read: (column) => `${column}::float8`,
  transformer: {
    from: (digits: string | null) => (digits === null ? null : Number(digits)),
    to: (value: unknown) => value,
  },
};

export const optional = <Value>(column: Column<Value>): Column<Value | null> => ({ ...column, nullable: true });
export const primary = <Value>(column: Column<Value>): Column<Value> => ({ ...column, primary: true });

export const nameOf = (key: string): string => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

function named(columns: Columns): [key: string, column: Column<unknown> & { name: string }][] {
  return Object.entries(columns).map(([key, column]) => [key, { name: nameOf(key), ...column }]);
}

export function entity<Some extends Columns>(name: string, columns: Some): EntitySchema<RowOf<Some>> {
  // eslint-disable-next-line @typescript-eslint/no-unsafe-class-instance-assignment -- TypeORM declares its options as a class.
  return new EntitySchema<RowOf<Some>>({ name, columns: Object.fromEntries(named(columns)) as Some });
}

/** Lists columns for prepared SQL, each as `format` writes it. */
export function list(
  columns: Columns,
  format: (key: string, column: Column<unknown> & { name: string }) => string,
): string {
  return named(columns)
    .map(([key, column]) => format(key, column))
    .join(', ');
}

/** The select list that gives a `RowOf` these columns. */
export function select(columns: Columns, table = 'm'): string {
  return list(columns, (key, { name, read = String }) => `${read(`${table}.${name}`)} AS "${key}"`);
}

/** The values that clear every optional one of these columns. */
export function cleared(columns: Columns): Record<string, null> {
  return Object.fromEntries(named(columns).flatMap(([key, { nullable }]) => (nullable ? [[key, null]] : [])));
}
