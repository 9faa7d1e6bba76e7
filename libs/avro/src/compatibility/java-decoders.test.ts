import { expect, test } from '@jest/globals';
import { idlRecord } from '../../test/in-memory-files.js';
import { deserializeSchema, findIncompatibilities, serializeSchema } from '../index.js';

async function messages(reader: string, writer: string): Promise<string[]> {
  const stored = async (idl: string) => deserializeSchema(serializeSchema(await idlRecord(idl)));
  return findIncompatibilities(await stored(reader), await stored(writer)).map(({ message }) => message);
}

// Each passes Apache Avro's check and fails in one of its decoders. The last column follows the advice.
test.each([
  [
    'an enum that moved, in a union that changed',
    'record R { a.E? e; } enum a.E { A }',
    'record R { b.E? e; } enum b.E { A, B }',
    'Add the alias a.E to b.E.',
    'record R { b.E? e; } @aliases(["a.E"]) enum b.E { A, B }',
  ],
  [
    'a record that moved, with a field renamed by alias',
    'record R { a.T t; } record a.T { int x; }',
    'record R { b.T t; } record b.T { int @aliases(["x"]) y; }',
    'Add the alias a.T to b.T.',
    'record R { b.T t; } @aliases(["a.T"]) record b.T { int @aliases(["x"]) y; }',
  ],
  [
    'a chain of type aliases',
    'record R { A a; B b; } enum A { X } enum B { Y }',
    'record R { B a; C b; } @aliases(["A"]) enum B { X } @aliases(["B"]) enum C { Y }',
    "Give B a name that is no other type's alias.",
    'record R { D a; C b; } @aliases(["A"]) enum D { X } @aliases(["B"]) enum C { Y }',
  ],
  [
    'an alias that merges two branches of a dropped field',
    'record R { A a; union { A, B } dropped; } record A {} record B {}',
    'record R { A a; } @aliases(["B"]) record A {}',
    'Keep a type of its own for each branch.',
    'record R { A a; } record A {}',
  ],
  [
    'an alias that merges two fields of a dropped type',
    'record R { A dropped; } record A { int x; int y; }',
    'record R { A? added = null; } record A { int @aliases(["x"]) y; }',
    'Remove the alias from y',
    'record R { A? added = null; } record A { int y; }',
  ],
  [
    "an alias that the writer's default does not know",
    'record R { T t = {"x": 1}; } record T { int x; }',
    'record R { T t; } record T { int @aliases(["x"]) y; }',
    "Keep that field's old name.",
    'record R { T t; } record T { int x; }',
  ],
  ...['uuid', '@java-class("java.math.BigDecimal") string', 'decimal(4,2)'].map((type) => [
    `${type} on the reader only`,
    'record R { string s; }',
    `record R { ${type} s; }`,
    'put the new one in a new field with a default.',
    `record R { string s; union { null, ${type} } added = null; }`,
  ]),
  [
    'a logical type that is read from a union',
    'record R { union { int, long } t; }',
    'record R { timestamp_ms t; }',
    'Keep a union in the reader.',
    'record R { union { int, timestamp_ms } t; }',
  ],
  [
    'a default that goes to another branch',
    'record R {}',
    'record R { union { E, null } n = null; } enum E { A }',
    "Put the default's branch first in the union.",
    'record R { union { null, E } n = null; } enum E { A }',
  ],
  [
    'such a default in a branch that is only tried',
    'record R { B x; } record B {}',
    'record R { union { A, B } x; } record A { union { E, null } n = null; } record B {} enum E { S }',
    "Put the default's branch first in the union.",
    'record R { union { A, B } x; } record A { union { null, E } n = null; } record B {} enum E { S }',
  ],
  [
    'an empty array as the default of a union',
    'record R {}',
    'record R { union { array<int>, null } list = []; }',
    'or an array without a union.',
    'record R { array<int> list = []; }',
  ],
  [
    'a default that is no value of its logical type',
    'record R {}',
    'record R { uuid id = ""; }',
    'make the field optional with null.',
    'record R { uuid? id = null; }',
  ],
])('%s is refused, with a repair that works', async (_what, writer, reader, repair, repaired) => {
  expect(await messages(reader, writer)).toEqual([expect.stringContaining(repair)]);
  expect(await messages(repaired, writer)).toEqual([]);
});

test('an enum may move without an alias while its union stays the same', async () => {
  expect(await messages('record R { b.E? e; } enum b.E { A }', 'record R { a.E? e; } enum a.E { A }')).toEqual([]);
});

test('a record that holds itself and its enclosing record can be read only with the same layout', async () => {
  const nested = (outer: string, more = ''): string =>
    `record R { A a; } record A { B? b; } record B { ${outer} a; array<B> others; ${more} }`;
  expect(await messages(nested('A'), nested('A'))).toEqual([]);
  expect(await messages(nested('A', 'int n = 0;'), nested('A'))).toEqual([expect.stringContaining('classic decoder')]);
  expect(await messages(nested('A?', 'int n = 0;'), nested('A?'))).toEqual([]);
});

test('a tree whose edges hold its nodes may grow', async () => {
  const tree = (more: string): string => `record R { array<Edge> edges; } record Edge { R node; ${more} }`;
  expect(await messages(tree('int weight = 1;'), tree(''))).toEqual([]);
});
