import { describe, expect, test } from '@jest/globals';
import { idlRecord, jsonSchema, repeat } from '../../test/in-memory-files.js';
import { findIncompatibilities, type Incompatibility } from '../index.js';

async function compare(reader: string, writer: string): Promise<Incompatibility[]> {
  return findIncompatibilities(await idlRecord(reader), await idlRecord(writer));
}

async function faults(reader: string, writer: string): Promise<string[]> {
  return (await compare(reader, writer)).map((found) => `${found.incompatibilityType} at ${found.location}`);
}

describe('a report', () => {
  test('names the field path and both types', async () => {
    const order = (amount: string): string =>
      `record R { P payload; } record P { array<I> items; } record I { ${amount} amount; }`;
    expect(await compare(order('int'), order('long'))).toEqual([
      {
        incompatibilityType: 'TYPE_MISMATCH',
        location: 'payload.items[].amount',
        message:
          "At payload.items[].amount, the reader's int cannot read the writer's long: Avro has no conversion between these types. Read a union of both types, or put the new type in a new field with a default.",
      },
    ]);
  });

  test('marks map values and the root', async () => {
    expect(await faults('record R { map<int> m; }', 'record R { map<long> m; }')).toEqual(['TYPE_MISMATCH at m{}']);
    expect(findIncompatibilities(await jsonSchema('int'), await jsonSchema('long'))[0]?.location).toBe('(root)');
  });

  test('gives the cause of a fault inside a union', async () => {
    const [found] = await compare('record R { E? e; } enum E { A }', 'record R { E? e; } enum E { A, B }');
    expect(found).toMatchObject({ incompatibilityType: 'MISSING_UNION_BRANCH', location: 'e' });
    expect(found?.message).toContain('the reader lacks B');
  });

  test('ends after 100 entries and says so', async () => {
    const wide = (type: string): string => `record R { ${repeat(500, (n) => `${type} f${n};`)} }`;
    const found = await compare(wide('int'), wide('string'));
    expect(found).toHaveLength(100);
    expect(found.at(-1)?.message).toContain('there may be more');
  });
});

describe('logical types', () => {
  const micros = '@logicalType("timestamp-micros") long';

  test.each([
    [micros, 'timestamp_ms'],
    [`${micros}?`, 'timestamp_ms?'],
    [`union { double, ${micros} }`, 'timestamp_ms'],
    ['union { timestamp_ms, double }', 'date'],
    ['decimal(9,2)', 'decimal(10,2)'],
    ['decimal(9,2)', 'uuid'],
    ['@logicalType("euros") int', '@logicalType("cents") int'],
  ])('%s cannot read %s', async (reader, writer) => {
    expect(await faults(`record R { ${reader} x; }`, `record R { ${writer} x; }`)).toEqual([
      'LOGICAL_TYPE_MISMATCH at x',
    ]);
  });

  test.each([
    ['long', 'timestamp_ms'],
    ['timestamp_ms', 'int'],
    ['union { timestamp_ms, date }', 'date'],
    ['decimal(9,0)', '@logicalType("decimal") @precision(9) bytes'],
  ])('%s reads %s', async (reader, writer) => {
    expect(await faults(`record R { ${reader} x; }`, `record R { ${writer} x; }`)).toEqual([]);
  });
});

describe('a union of the reader', () => {
  const namesakes = 'record R { union { a.T, b.T } x; } record a.T { int i; } record b.T { string s; }';

  test('is judged by the branch of the same full name, though a namesake would do', async () => {
    expect(await faults(namesakes, 'record R { a.T x; } record a.T { string s; }')).toEqual([
      'MISSING_UNION_BRANCH at x.i',
    ]);
  });

  test.each(['int i', 'string s'])('finds the namesake that fits a moved record with %s', async (field) => {
    expect(await faults(namesakes, `record R { c.T x; } record c.T { ${field}; }`)).toEqual([]);
  });

  test('is refused when an alias draws values to a branch that cannot read them', async () => {
    const reader = 'record R { union { A, B } x; } record A { int i; } @aliases(["A"]) record B { string i; }';
    expect(await faults(reader, 'record R { A x; } record A { int i; }')).toContain('MISSING_UNION_BRANCH at x.i');
  });
});

describe('a field of the reader', () => {
  test("needs a default when another field's alias takes its source", async () => {
    const writer = 'record R { int b; }';
    expect(await faults('record R { int @aliases(["b"]) a; int b; }', writer)).toEqual(['AMBIGUOUS_FIELD_ALIAS at b']);
    expect(await faults('record R { int @aliases(["b"]) a; int b = 0; }', writer)).toEqual([]);
  });

  test('is refused when its source would be renamed a second time', async () => {
    const reader = 'record R { int @aliases(["a"]) b = 0; int @aliases(["b"]) c = 0; }';
    expect(await faults(reader, 'record R { int a; }')).toEqual([
      'AMBIGUOUS_FIELD_ALIAS at b',
      'AMBIGUOUS_FIELD_ALIAS at c',
    ]);
  });

  test('may have its own name as an alias', async () => {
    expect(await faults('record R { int @aliases(["a"]) a; }', 'record R { int a; }')).toEqual([]);
  });

  test.each([
    ['an unknown symbol', 'record R { E x = "Z"; } enum E { A }'],
    ['an unknown symbol further in', 'record R { S x = {}; } record S { array<E> e = ["Z"]; } enum E { A }'],
    ['endless', 'record R { R x = {}; }'],
  ])('has no default when that is %s', async (_what, reader) => {
    expect(await faults(reader, 'record R {}')).toEqual(['READER_FIELD_MISSING_DEFAULT_VALUE at x']);
  });
});

describe('large schemas', () => {
  test('a type that is reached by 2^200 paths is compared once', async () => {
    const shared = (leaf: string): string =>
      `record R { T0 t; } ${repeat(200, (n) => `record T${n} { T${n + 1} a; T${n + 1} b; }`)} record T200 { ${leaf} x; }`;
    expect(await compare(shared('long'), shared('int'))).toEqual([]);
    expect(await compare(shared('int'), shared('long'))).toHaveLength(1);
  });

  test('a cycle of 20,000 records is followed to its end, and the path is shortened', async () => {
    const chain = (leaf: string): string =>
      `record R { T0 t; } ${repeat(20_000, (n) => `record T${n} { T${n + 1}? t = {}; }`)} record T20000 { R? r = null; ${leaf} x = 0; }`;
    expect(await compare(chain('long'), chain('int'))).toEqual([]);
    const [found] = await compare(chain('int'), chain('long'));
    expect(found?.location).toMatch(/^(t\.){16}…(\.t){15}\.x$/);
  });

  test('a union of 20,000 branches reads itself', async () => {
    const wide = `record R { union { ${repeat(20_000, (n) => `T${n}`, ',')} } x; } ${repeat(20_000, (n) => `record T${n} {}`)}`;
    expect(await compare(wide, wide)).toEqual([]);
  });

  test('schemas that meet in millions of pairs are refused', async () => {
    const cycle = (length: number): string =>
      `record R { n0.T t; } ${repeat(length, (n) => `record n${n}.T { array<n${(n + 1) % length}.T> t; }`)}`;
    expect(await faults(cycle(5000), cycle(5001))).toEqual(['TOO_COMPLEX at (root)']);
  });
});
