import type { DefaultFault, Field, NamedSchema } from '../schema.js';
import { describeList, describeType } from './describe.js';
import type { IncompatibilityType } from './incompatibility.js';
import { MAX_STEPS } from './work-budget.js';

export interface Fault {
  readonly type: IncompatibilityType;
  readonly cause: string;
  /** What to change in the reader, as an imperative. */
  readonly repair: string;
}

export const TOO_COMPLEX: Fault = {
  type: 'TOO_COMPLEX',
  cause: `comparing them takes more than the limit of ${MAX_STEPS} steps`,
  repair: 'Keep the names of the types, so that each is compared with one other',
};

export const NO_CONVERSION: Fault = {
  type: 'TYPE_MISMATCH',
  cause: 'Avro has no conversion between these types',
  repair: 'Read a union of both types, or put the new type in a new field with a default',
};

export const NO_BRANCH: Fault = {
  type: 'MISSING_UNION_BRANCH',
  cause: 'the union has no branch for it',
  repair: 'Add that branch, or give a renamed type its old full name as an alias',
};

export const OTHER_SIZE: Fault = {
  type: 'FIXED_SIZE_MISMATCH',
  cause: 'the sizes differ',
  repair: 'Keep the size, and put the new one in a new field with a default',
};

const KEEP_LOGICAL_TYPE = "Keep the writer's type, and put the new one in a new field with a default";

export const OTHER_LOGICAL_TYPE: Fault = {
  type: 'LOGICAL_TYPE_MISMATCH',
  cause: 'the logical types differ, so values would change their meaning',
  repair: KEEP_LOGICAL_TYPE,
};

export const UNCONVERTIBLE: Fault = {
  type: 'LOGICAL_TYPE_MISMATCH',
  cause: 'generated classes convert each value to the logical type, and throw on one that does not fit',
  repair: KEEP_LOGICAL_TYPE,
};

export const CONVERTED_TWICE: Fault = {
  type: 'LOGICAL_TYPE_MISMATCH',
  cause: "from a union, Java's fast reader converts a value to the logical type twice, and throws",
  repair: 'Keep a union in the reader',
};

const addAlias = (reader: NamedSchema, writer: NamedSchema): string =>
  `Add the alias ${writer.fullName} to ${reader.fullName}`;

export function otherName(reader: NamedSchema, writer: NamedSchema): Fault {
  return { type: 'NAME_MISMATCH', cause: 'the names differ', repair: addAlias(reader, writer) };
}

export function renamedToRival(rival: NamedSchema, writer: NamedSchema): Fault {
  const cause = `an alias renames the writer's type to ${rival.fullName} everywhere`;
  return { type: 'NAME_MISMATCH', cause, repair: `Remove the alias ${writer.fullName} from ${rival.fullName}` };
}

export function renamedTwice(once: string, twice: string): Fault {
  const cause = `Java applies aliases twice, and so renames it to ${once} and then to ${twice}`;
  return { type: 'NAME_MISMATCH', cause, repair: `Give ${once} a name that is no other type's alias` };
}

export function movedInUnion(reader: NamedSchema, writer: NamedSchema): Fault {
  const cause = `in a union that has changed, Java finds the ${writer.type} by its full name only`;
  return { type: 'MISSING_UNION_BRANCH', cause, repair: addAlias(reader, writer) };
}

export function movedWithFieldAlias(field: Field, reader: NamedSchema, writer: NamedSchema): Fault {
  const cause = `Java ignores the alias of the field ${field.name}, because the record has another full name`;
  return { type: 'READER_FIELD_MISSING_DEFAULT_VALUE', cause, repair: addAlias(reader, writer) };
}

export function lacksSymbols(symbols: readonly string[]): Fault {
  const cause = `the reader lacks ${describeList(symbols, String)} and has no default symbol`;
  return { type: 'MISSING_ENUM_SYMBOLS', cause, repair: 'Add the symbols, or give the enum a default symbol' };
}

export function ambiguousField(cause: string): Fault {
  return { type: 'AMBIGUOUS_FIELD_ALIAS', cause, repair: 'Let each old name belong to one field, and reuse none' };
}

const DEFAULT_FAULTS: Record<DefaultFault, readonly [cause: string, repair: string]> = {
  'unknown symbol': ['names a symbol that the enum lacks', "Use one of the enum's symbols"],
  'other branch': ['goes to an earlier branch of the union in Java', "Put the default's branch first in the union"],
  unconvertible: ['is no value of its logical type', 'Use a valid value, or make the field optional with null'],
  incomplete: ['leaves out a field whose own default cannot be applied', 'Set that field in the default'],
  'empty array': [
    "is an empty array in a union, on which Java's fast reader throws",
    'Use null as the default, or an array without a union',
  ],
};

export function missingField({ name, schema, defaultFault }: Field): Fault {
  const [why, repair] = defaultFault
    ? [`its default ${DEFAULT_FAULTS[defaultFault][0]}`, DEFAULT_FAULTS[defaultFault][1]]
    : ['the reader has no default for it', 'Give the field a default, or its old name as an alias'];
  // An enum's default symbol does not stand in for a field's default. Apache Avro reports that as a type mismatch.
  const hasDefaultSymbol = schema.type === 'enum' && schema.defaultSymbol !== undefined;
  const type = hasDefaultSymbol ? 'TYPE_MISMATCH' : 'READER_FIELD_MISSING_DEFAULT_VALUE';
  return { type, cause: `the writer has no field ${name} (${describeType(schema)}), and ${why}`, repair };
}

export function throwsWhileChoosing(field: Field): Fault {
  const [why, repair] = DEFAULT_FAULTS[field.defaultFault ?? 'incomplete'];
  const cause = `Java tries the union's other records too, and the default of their field ${field.name} ${why}`;
  return { type: 'MISSING_UNION_BRANCH', cause, repair };
}
