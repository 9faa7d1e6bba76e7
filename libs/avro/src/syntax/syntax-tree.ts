import type { PrimitiveType } from '../schema.js';
import type { Position } from './position.js';

export type Format = 'idl' | 'schema' | 'protocol';

export type Value = { readonly at: Position } & (
  | { readonly kind: 'null' }
  | { readonly kind: 'boolean'; readonly value: boolean }
  | { readonly kind: 'integer'; readonly value: bigint }
  | { readonly kind: 'float'; readonly value: number }
  | { readonly kind: 'string'; readonly value: string }
  | { readonly kind: 'array'; readonly items: readonly Value[] }
  | { readonly kind: 'object'; readonly members: Properties }
);

/** The members of a JSON object, or the annotations on an IDL element. */
export type Properties = ReadonlyMap<string, Value>;

export interface Name {
  readonly text: string;
  readonly at: Position;
}

export interface Reference {
  readonly kind: 'reference';
  readonly at: Position;
  /** As written. */
  readonly name: string;
  /** The namespace in force where it was written. */
  readonly namespace: string;
}

/** Named types appear only as references, also where JSON declares them in place. */
export type TypeNode =
  | Reference
  | { readonly kind: 'union'; readonly at: Position; readonly branches: readonly TypeNode[] }
  | { readonly kind: 'primitive'; readonly at: Position; readonly type: PrimitiveType; readonly logicalType?: string }
  | {
      readonly kind: 'array' | 'map';
      readonly at: Position;
      readonly element: TypeNode;
      readonly logicalType?: string;
    };

export interface FieldNode {
  readonly name: Name;
  readonly aliases: readonly string[];
  readonly type: TypeNode;
  readonly defaultValue?: Value;
}

export interface DeclarationHead {
  readonly at: Position;
  readonly fullName: string;
  readonly aliases: readonly string[];
  readonly logicalType?: string;
}

export type Declaration = DeclarationHead &
  (
    | { readonly kind: 'record'; readonly fields: readonly FieldNode[] }
    | { readonly kind: 'enum'; readonly symbols: readonly Name[]; readonly defaultSymbol?: Name }
    | { readonly kind: 'fixed'; readonly size: number }
  );

export interface Import {
  readonly kind: 'import';
  readonly at: Position;
  readonly format: Format;
  readonly path: string;
}

/** Messages are checked like the rest, but are no part of the result. */
export interface Message {
  readonly kind: 'message';
  readonly parameters: readonly FieldNode[];
  /** The response and the errors. */
  readonly results: readonly TypeNode[];
}

/** A reference is a statement in JSON only, where its meaning depends on what was declared before it. */
export type Statement = Declaration | Message | Reference;

export interface SyntaxTree {
  /** In the order of the text. */
  readonly statements: readonly (Statement | Import)[];
  readonly main?: TypeNode;
}

export function isDeclaration(statement: Statement | Import): statement is Declaration {
  return statement.kind === 'record' || statement.kind === 'enum' || statement.kind === 'fixed';
}
