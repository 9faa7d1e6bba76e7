import { expect, test } from '@jest/globals';
import { idlRecord, readFiles } from '../../test/in-memory-files.js';

test('a protocol gives its named types, whatever their order, and passes over its messages', async () => {
  const { namedTypes, main } = await readFiles({
    'a.avdl': `
      /** Doc. */ @version("1") @namespace("shop") protocol Shop {
        @my-note.for.\`record\`({"a": [1, null, true]}) record Order { other.Hash hash; State state; } // Forward.
        @namespace("other") @aliases(["Old", "far.Away"]) fixed Hash(0x10);
        enum State { /**/ OPEN, @note("x") DONE } = OPEN;
        error full.name.Failure { string message; }
        @cost(1) Order find(string id, int limit = 1) throws full.name.Failure;
        void \`error\`() oneway;
      }\u001a ignored`,
  });
  expect(main).toBeUndefined();
  expect(namedTypes).toMatchObject([
    { type: 'record', fullName: 'shop.Order', simpleName: 'Order' },
    { type: 'fixed', fullName: 'other.Hash', size: 16, aliases: ['other.Old', 'far.Away'] },
    { type: 'enum', fullName: 'shop.State', symbols: ['OPEN', 'DONE'], defaultSymbol: 'OPEN' },
    { type: 'record', fullName: 'full.name.Failure' },
  ]);
});

test('the schema syntax gives a main schema', async () => {
  const { main } = await readFiles({ 'a.avdl': 'namespace shop; schema array<Order>; record Order {}' });
  expect(main).toMatchObject({ type: 'array', items: { fullName: 'shop.Order' } });
});

test("a reference is looked up in its record's namespace", async () => {
  const record = await idlRecord('@namespace("b") record R { T t; } record T {} record b.T {}');
  expect(record.fields[0]?.schema).toMatchObject({ fullName: 'b.T' });
});

test('keywords and other alphabets make ordinary names', async () => {
  const record = await idlRecord('record R { map record; int date, `int`, _größe, 名前; } record map {}');
  expect(record.fields.map(({ name }) => name)).toEqual(['record', 'date', 'int', '_größe', '名前']);
});

test('"?" puts null last only for a field whose default is not null', async () => {
  const record = await idlRecord('record R { int? a, b = null, c = 1; }');
  const orders = record.fields.map(
    ({ schema }) => schema.type === 'union' && schema.branches.map(({ type }) => type).join(),
  );
  expect(orders).toEqual(['null,int', 'null,int', 'int,null']);
});

test.each([
  ['date', 'int', 'date'],
  ['time_ms', 'int', 'time-millis'],
  ['timestamp_ms', 'long', 'timestamp-millis'],
  ['local_timestamp_ms', 'long', 'local-timestamp-millis'],
  ['uuid', 'string', 'uuid'],
  ['decimal(010)', 'bytes', 'decimal(8,0)'],
  ['@logicalType("time-micros") long', 'long', 'time-micros'],
])('%s is %s with the logical type %s', async (written, type, logicalType) => {
  expect((await idlRecord(`record R { ${written} x; }`)).fields[0]?.schema).toEqual({ type, logicalType });
});

test.each([
  'long x = -9223372036854775808L',
  'int x = -0x80000000',
  'array<double> x = [NaN, -Infinity, 1., .5f, 2D, -1e3, 0x1.8p1, 7]',
  'union { null, string } x = "second branch"',
  'E x = "\\u0041"',
  'E x = "\\101"',
  'map<S> x = {"k\\"\\\'\\n": {"a": 1}}',
])('the default in %s is usable', async (field) => {
  const record = await idlRecord(`record R { ${field}; } enum E { A } record S { int a; E e = "A"; }`);
  expect(record.fields[0]?.hasDefault).toBe(true);
});

// The fault is at the mark, which is not part of the file.
test.each([
  ['record R { int x ¶}', 'expected ";", found "}"'],
  ['protocol P { record R { int x; } ¶', 'expected "}", found the end of the file'],
  ['protocol P {} ¶record R {}', 'expected the end of the file, found "record"'],
  ['¶void ping();', 'expected an import or a named type, found "void"'],
  ['import ¶avdl "b.avdl";', 'expected "idl", "schema" or "protocol"'],
  ['record R {} ¶/* open', 'this comment is never closed'],
  ['record R { string s = ¶"open; }', 'this string is never closed'],
  ['record R { string s = "¶\\q"; }', 'this is not a valid escape sequence'],
  ['record R { ¶T t; } record a.T {}', 'the type "T" is not declared; did you mean "a.T"?'],
  ['protocol P { void m() throws ¶Oops; }', 'the type "Oops" is not declared'],
  ['protocol P { ¶int m() oneway; }', 'a one-way message must return void'],
  ['record R { int x; long ¶x; }', 'the field "x" is declared twice'],
  ['record R { int ¶a-b; }', '"a-b" is not a valid name'],
  ['record ¶string {}', '"string" is not a valid name for a type'],
  ['record ¶uuid {}', '"uuid" is not a valid name for a type'],
  ['record R {} record ¶R { int x; }', 'the type "R" is already declared differently in a.avdl'],
  ['enum E { A, ¶A }', 'the symbol "A" is declared twice'],
  ['enum E { A } = ¶B;', 'the default "B" is not a symbol of E'],
  ['fixed F(¶-1);', 'the size must be a whole number'],
  ['record R { union { int, ¶date } x; }', 'the union holds int twice'],
  ['record R { union { int, ¶long? } x; }', 'a union cannot directly hold another union'],
  ['record R { array<int>¶? x; }', '"?" may follow only a primitive or named type'],
  ['record R { ¶decimal(2,3) x; }', 'a decimal needs a precision above 0'],
  ['record R { @logicalType(¶"timestamp-micros") timestamp_ms x; }', '@logicalType contradicts the type'],
  ['record R { @aliases(["y"]) ¶R x; }', 'the reference to "R" cannot be annotated'],
  ['record R { int @order(¶"up") x; }', '"order" must be'],
  ['record R { int x = ¶2147483648; }', 'the default of "x" does not fit its type'],
  ['record R { string x = ¶null; }', 'the default of "x" does not fit its type'],
  ['record R { S x = ¶{}; } record S { int a; }', 'the default of "x" does not fit its type'],
])('%s is refused at the mark', async (marked, reason) => {
  const reading = readFiles({ 'a.avdl': marked.replace('¶', '') });
  await expect(reading).rejects.toThrow(`a.avdl:1:${marked.indexOf('¶') + 1}: ${reason}`);
});
