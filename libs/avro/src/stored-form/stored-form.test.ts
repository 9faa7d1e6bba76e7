import { expect, test } from '@jest/globals';
import { idlRecord, jsonSchema, repeat } from '../../test/in-memory-files.js';
import { labelledPairs } from '../../test/labelled-pairs.js';
import { deserializeSchema, findIncompatibilities, serializeSchema } from '../index.js';

const EXAMPLE = `
  namespace shop;
  /** Not stored. */
  @aliases(["Purchase"]) record Order {
    uuid id;
    map<decimal(9,2)> @aliases(["costs"]) prices = {};
    array<State> states;
    Hash hash;
    Order? previous = null;
  }
  enum State { OPEN, DONE } = OPEN;
  fixed Hash(16);`;

// Databases hold texts like this one. It must stay readable, whatever later formats look like.
const FORMAT_1 =
  '{"format":1,"root":0,"types":[' +
  '{"type":"record","name":"shop.Order","aliases":["shop.Purchase"],"fields":[' +
  '{"name":"id","type":1},{"name":"prices","aliases":["costs"],"type":3,"hasDefault":true},' +
  '{"name":"states","type":5},{"name":"hash","type":6},{"name":"previous","type":8,"hasDefault":true}]},' +
  '{"type":"string","logicalType":"uuid"},{"type":"bytes","logicalType":"decimal(9,2)"},{"type":"map","values":2},' +
  '{"type":"enum","name":"shop.State","symbols":["OPEN","DONE"],"default":"OPEN"},{"type":"array","items":4},' +
  '{"type":"fixed","name":"shop.Hash","size":16},{"type":"null"},{"type":"union","branches":[7,0]}]}';

test('format 1 is written and read as it always was', async () => {
  const order = await idlRecord(EXAMPLE, 'Order');
  expect(serializeSchema(order)).toBe(FORMAT_1);
  expect(serializeSchema(deserializeSchema(FORMAT_1))).toBe(FORMAT_1);
});

test('a round trip keeps the text and every verdict', async () => {
  for (const pair of labelledPairs('schema-pairs')) {
    const [reader, writer] = [await jsonSchema(pair.reader), await jsonSchema(pair.writer)];
    const [readerText, writerText] = [serializeSchema(reader), serializeSchema(writer)];
    expect(serializeSchema(deserializeSchema(readerText))).toBe(readerText);
    expect(findIncompatibilities(deserializeSchema(readerText), deserializeSchema(writerText))).toEqual(
      findIncompatibilities(reader, writer),
    );
  }
});

test('the text does not depend on how the schema was written', async () => {
  const short = await idlRecord('record R { int? a, b; E e; } enum E { A }');
  const long = await idlRecord('protocol P { enum E { A } record R { union { null, int } a; int? b; E e; } }');
  expect(serializeSchema(short)).toBe(serializeSchema(long));
});

test('a chain of 20,000 records makes the round trip', async () => {
  const chain = `record R { T0 t; } ${repeat(20_000, (n) => `record T${n} { T${n + 1} t; }`)} record T20000 {}`;
  const text = serializeSchema(await idlRecord(chain));
  expect(serializeSchema(deserializeSchema(text))).toBe(text);
});

test('NUL and lone surrogates are escaped', async () => {
  const schema = await jsonSchema({ type: 'int', logicalType: 'a\u0000\ud800' });
  expect(serializeSchema(schema)).toContain('a\\u0000\\ud800');
  expect(deserializeSchema(serializeSchema(schema))).toEqual(schema);
});

test.each([
  ['another format', FORMAT_1.replace('"format":1', '"format":3')],
  ['an unknown property', FORMAT_1.replace('"size":16', '"size":16,"unit":"bits"')],
  ['a missing type', FORMAT_1.replace('"type":6', '"type":60')],
  ['an array of itself', '{"format":1,"root":0,"types":[{"type":"array","items":0}]}'],
])('a text with %s is refused', (_what, text) => {
  expect(() => deserializeSchema(text)).toThrow('not a stored schema');
});

test('what is known of a default takes format 2, and is left out of format 1', async () => {
  const record = await idlRecord('record R { union { E, null } e = null; T t = {}; } enum E { A } record T {}');
  expect(deserializeSchema(serializeSchema(record))).toMatchObject({
    fields: [{ defaultFault: 'other branch' }, { hasRecordInDefault: true }],
  });
  expect(JSON.parse(serializeSchema(record)).format).toBe(2);
  expect(JSON.parse(serializeSchema(record, 1))).toMatchObject({ format: 1 });
  expect(serializeSchema(record, 1)).not.toMatch(/defaultFault|hasRecordInDefault/);
});
