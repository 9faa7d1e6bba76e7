import { expect, test } from '@jest/globals';
import { jsonSchema, readFiles } from '../../test/in-memory-files.js';

test('named types take the namespace around them unless they name their own', async () => {
  const { namedTypes } = await readFiles({
    'a.avsc': `/* Avro allows comments. */ {"type": "record", "name": "a.R", "namespace": "ignored", "fields": [
      {"name": "early", "type": {"type": "E"}},
      {"name": "e", "type": {"type": "enum", "name": "E", "symbols": ["A"]}},
      {"name": "f", "type": {"type": "fixed", "name": "F", "namespace": "", "size": 1}},
      {"name": "again", "type": "F"}]}`,
  });
  expect(namedTypes.map(({ fullName }) => fullName)).toEqual(['a.R', 'a.E', 'F']);
});

test('a reference keeps the type declared before it, though a nearer one follows', async () => {
  const types = [{ type: 'fixed', name: '.F', size: 1 }, 'F', { type: 'fixed', name: 'F', size: 2 }, 'F'];
  const fields = types.map((type, index) => ({ name: `f${index}`, type }));
  expect(await jsonSchema({ type: 'record', name: 'a.R', fields })).toMatchObject({
    fields: [1, 1, 2, 2].map((size) => ({ schema: { size } })),
  });
});

test('a double takes "NaN" as its default', async () => {
  const fields = [{ name: 'x', type: 'double', default: 'NaN' }];
  expect(await jsonSchema({ type: 'record', name: 'R', fields })).toMatchObject({ fields: [{ hasDefault: true }] });
});

test('a protocol gives its types, also those declared in messages', async () => {
  const protocol = {
    protocol: 'P',
    namespace: 'a',
    types: [{ type: 'error', name: 'Oops', fields: [] }],
    messages: {
      get: {
        request: [{ name: 'id', type: 'int' }],
        response: { type: 'fixed', name: 'F', size: 1 },
        errors: ['Oops'],
      },
      ping: { request: [], 'one-way': true },
    },
  };
  const { namedTypes } = await readFiles({ 'a.avpr': JSON.stringify(protocol) });
  expect(namedTypes.map(({ fullName }) => fullName)).toEqual(['a.Oops', 'a.F']);
});

// The fault is at the mark, which is not part of the file.
test.each([
  ['a.avsc', '¶', 'expected a JSON value, found the end of the file'],
  ['a.avsc', '["int",¶]', 'expected a JSON value, found "]"'],
  ['a.avsc', '"int" ¶"long"', 'expected the end of the file'],
  ['a.avsc', '¶"integer"', 'the type "integer" is not declared'],
  ['a.avsc', '¶{"type": "array"}', 'this object has no "items"'],
  ['a.avsc', '{"type": ¶["int"]}', '"type" must be a string'],
  ['a.avsc', '{"type": "record", "name": "R", "fields": ¶{}}', '"fields" must be an array'],
  ['a.avsc', '{"type": "fixed", "name": ¶"a..F", "size": 1}', '"a..F" is not a valid name for a type'],
  ['a.avsc', '{"type": "fixed", "name": "F", "size": ¶1.5}', '"size" must be a whole number'],
  ['a.avpr', '¶{"types": []}', 'this object has no "protocol"'],
  ['a.avpr', '{"protocol": "P", "types": [¶"T"]}', 'the type "T" is not declared'],
])('%s with %s is refused at the mark', async (path, marked, reason) => {
  const reading = readFiles({ [path]: marked.replace('¶', '') });
  await expect(reading).rejects.toThrow(`${path}:1:${marked.indexOf('¶') + 1}: ${reason}`);
});
