import fc from 'fast-check';
import { isSameSchema, jsonText, readSchemas, toSchemaJson } from './index.js';

const read = async (path, text) => readSchemas({ path, content: Buffer.from(text) }, async () => undefined);

test('a schema that is written as JSON reads as the same schema', async () => {
  const { ownTypes } = await read(
    'a.avdl',
    `@namespace("a.b") protocol P {
      @aliases(["Old"]) record Node {
        union { null, Node } next = null; array<map<Colour>> @aliases(["hues"]) colours = []; Colour own = "RED";
        decimal(9, 2) price; timestamp_ms at; @java-class("java.math.BigInteger") string big; c.Hash hash;
      }
      enum Colour { RED, OTHER } = OTHER;
      @namespace("c") fixed Hash(4);
    }`,
  );
  const json = toSchemaJson(ownTypes[0]);
  expect(json.fields.slice(3, 5).map(({ type }) => type)).toEqual([
    { type: 'bytes', logicalType: 'decimal', precision: 9, scale: 2 },
    { type: 'long', logicalType: 'timestamp-millis' },
  ]);
  expect(isSameSchema((await read('a.avsc', JSON.stringify(json))).main, ownTypes[0])).toBe(true);
});

test('any long and any text keep their value as defaults', async () => {
  const property = fc.asyncProperty(
    fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
    fc.string({ unit: 'binary' }),
    async (long, text) => {
      const fields = `[{"name":"a","type":{"type":"array","items":"long"},"default":[${long}]},{"name":"b","type":"string","default":${JSON.stringify(text)}}]`;
      const written = `{"type":"record","name":"R","namespace":"n","fields":${fields}}`;
      expect(jsonText(toSchemaJson((await read('a.avsc', written)).main))).toBe(written);
    },
  );
  await fc.assert(property, { seed: 28 });
});
