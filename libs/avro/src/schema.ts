export const PRIMITIVE_TYPES = ['null', 'boolean', 'int', 'long', 'float', 'double', 'bytes', 'string'] as const;
export type PrimitiveType = (typeof PRIMITIVE_TYPES)[number];

interface Annotated {
  /** With its parameters, as in `decimal(9,2)`, so that equal text is equal meaning. */
  readonly logicalType?: string;
}

export interface Named extends Annotated {
  readonly fullName: string;
  readonly simpleName: string;
  /** Full names. */
  readonly aliases: readonly string[];
}

export interface PrimitiveSchema extends Annotated {
  readonly type: PrimitiveType;
}

export interface ArraySchema extends Annotated {
  readonly type: 'array';
  readonly items: Schema;
}

export interface MapSchema extends Annotated {
  readonly type: 'map';
  readonly values: Schema;
}

export interface UnionSchema {
  readonly type: 'union';
  readonly branches: readonly Branch[];
}

/** Why a default that Apache Avro parses makes its decoder throw, or yield another value than the one written. */
export const DEFAULT_FAULTS = ['unknown symbol', 'other branch', 'unconvertible', 'incomplete', 'empty array'] as const;
export type DefaultFault = (typeof DEFAULT_FAULTS)[number];

export interface Field {
  readonly name: string;
  readonly aliases: readonly string[];
  readonly schema: Schema;
  /** False also for a default with a fault. */
  readonly hasDefault: boolean;
  /** The default as it was written. The stored form lacks it, since no verdict depends on it. */
  readonly defaultText?: string;
  readonly defaultFault?: DefaultFault;
  /** Whether the default is a record, or holds one. */
  readonly hasRecordInDefault?: true;
}

export interface RecordSchema extends Named {
  readonly type: 'record';
  readonly fields: readonly Field[];
}

export interface EnumSchema extends Named {
  readonly type: 'enum';
  readonly symbols: readonly string[];
  readonly defaultSymbol?: string;
}

export interface FixedSchema extends Named {
  readonly type: 'fixed';
  readonly size: number;
}

export type NamedSchema = RecordSchema | EnumSchema | FixedSchema;

/** What a union may hold: anything but another union. */
export type Branch = PrimitiveSchema | ArraySchema | MapSchema | NamedSchema;

/** A graph in which each named type is one object. It has cycles where records are recursive. */
export type Schema = Branch | UnionSchema;

export interface SchemaSet {
  /** Imported ones included. */
  namedTypes: NamedSchema[];
  /** Those declared in the entry file itself. */
  ownTypes: NamedSchema[];
  /** The root of an .avsc, or IDL's `schema` declaration. */
  main?: Schema;
}

const PRIMITIVES: ReadonlySet<string> = new Set(PRIMITIVE_TYPES);

export function isPrimitiveType(name: string): name is PrimitiveType {
  return PRIMITIVES.has(name);
}

export function isNamed(schema: Schema): schema is NamedSchema {
  return schema.type === 'record' || schema.type === 'enum' || schema.type === 'fixed';
}

export function simpleNameOf(fullName: string): string {
  return fullName.slice(fullName.lastIndexOf('.') + 1);
}

export function branchesOf(schema: Schema): readonly Branch[] {
  return schema.type === 'union' ? schema.branches : [schema];
}
