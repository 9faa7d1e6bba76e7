import { readSchemas } from '@waypost/avro';
import { encoderOf } from './encoder.js';

test.each([
  ['long a = 9223372036854775807', 'feffffffffffffffff01'],
  ['timestamp_ms a = -9223372036854775808', 'ffffffffffffffffff01'],
  ['array<long> a = [9007199254740993]', '02828080808080802000'],
  ['union { long, null } a = 9007199254740993', '008280808080808020'],
  ['map<long> a = {"k": 9007199254740993}', '02026b828080808080802000'],
  ['double a = 10000000000000000', '0080e03779c34143'],
  ['array<float> a = [9223372036854775807]', '020000005f00'],
  ['double a = Infinity', '000000000000f07f'],
])('the default of %s is written exactly', async (field, bytes) => {
  const file = { path: 'a.avdl', content: Buffer.from(`protocol P { record R { ${field}; } }`) };
  const { ownTypes } = await readSchemas(file, async () => undefined);
  expect(encoderOf(ownTypes[0])({}).toString('hex')).toBe(bytes);
});
