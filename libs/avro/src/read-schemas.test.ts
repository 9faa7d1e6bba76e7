import { describe, expect, test } from '@jest/globals';
import { readFiles, repeat } from '../test/in-memory-files.js';
import { findMessageType, MessageTypeError, readSchemas, SchemaError, type NamedSchema } from './index.js';

const names = (types: NamedSchema[]): string[] => types.map(({ fullName }) => fullName);

describe('imports', () => {
  test('of all three kinds bring their types, each with its own namespace', async () => {
    const set = await readFiles({
      'a.AVDL':
        'namespace a; import idl "b.avdl"; import schema "c.json"; import protocol "d.avpr"; record A { b.B b; }',
      'b.avdl': 'namespace b; schema B; record B { C c; }',
      'c.json': '{"type": "fixed", "name": "C", "size": 1}',
      'd.avpr': '{"protocol": "d.P", "types": [{"type": "enum", "name": "D", "symbols": []}]}',
    });
    expect(names(set.namedTypes)).toEqual(['b.B', 'C', 'd.D', 'a.A']);
    expect(names(set.ownTypes)).toEqual(['a.A']);
    expect(set.main).toBeUndefined();
  });

  test('may form a cycle', async () => {
    const set = await readFiles({
      'a.avdl': 'import idl "b.avdl"; import idl "a.avdl"; record A { B? b; }',
      'b.avdl': 'import idl "a.avdl"; record B { A? a; }',
    });
    expect(names(set.namedTypes)).toEqual(['B', 'A']);
  });

  test('may repeat a type only if it is the same', async () => {
    const twice = (second: string): Promise<unknown> =>
      readFiles({
        'a.avdl': `import idl "b.avdl"; record T { ${second}; }`,
        'b.avdl': 'record T { array<int> x = []; }',
      });
    await expect(twice('array< int > x=[ ]')).resolves.toBeDefined();
    await expect(twice('array<date> x = []')).rejects.toThrow('already declared differently in b.avdl');
    await expect(twice('array<int> x')).rejects.toThrow('already declared differently in b.avdl');
  });

  test('may form a chain of 20,000 files', async () => {
    const files = Array.from({ length: 20_000 }, (_, n) => [
      `${n}.avdl`,
      `import idl "${(n + 1) % 20_000}.avdl"; record T${n} {}`,
    ]);
    expect((await readFiles(Object.fromEntries(files), { maxFiles: 20_000 })).namedTypes).toHaveLength(20_000);
  });

  test('that are missing are reported in the importing file', async () => {
    const reading = readFiles({ 'a.avdl': 'import idl "b.avdl";', 'b.avdl': '\r\n\r\n  import idl "c.avdl";' });
    await expect(reading).rejects.toBeInstanceOf(SchemaError);
    await expect(reading).rejects.toMatchObject({
      file: 'b.avdl',
      line: 3,
      column: 14,
      message: 'b.avdl:3:14: cannot find the import "c.avdl"',
    });
  });

  test("pass the resolver's failure through", async () => {
    const failure = new Error('The registry is down');
    const entry = { path: 'a.avdl', content: Buffer.from('import idl "b.avdl";') };
    await expect(readSchemas(entry, () => Promise.reject(failure))).rejects.toBe(failure);
  });
});

describe('a file', () => {
  const text = '// Grüße\r\nrecord Größe {\r\n}\r\n';

  test.each([
    ['UTF-8 with a byte order mark', Buffer.from(`\ufeff${text}`)],
    ['UTF-16LE', Buffer.from(`\ufeff${text}`, 'utf16le')],
    ['UTF-16BE', Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
    ['Windows-1252', Buffer.from(text, 'latin1')],
    ['carriage returns alone', Buffer.from(text.replaceAll('\n', ''))],
  ])('saved with %s is read', async (_how, content) => {
    expect(names((await readFiles({ 'a.avdl': content })).namedTypes)).toEqual(['Größe']);
  });

  test('with another extension is refused', async () => {
    await expect(readFiles({ 'a.txt': '"int"' })).rejects.toThrow('a.txt:1:1: the name of a schema file must end in');
  });
});

describe('limits', () => {
  const arrays = (depth: number): string => `record R { ${'array<'.repeat(depth)}int${'>'.repeat(depth)} x; }`;

  test('refuse a large file, imported or not', async () => {
    const reading = readFiles({ 'a.avdl': 'import idl "b.avdl";', 'b.avdl': ' '.repeat(1_000_001) });
    await expect(reading).rejects.toThrow('b.avdl:1:1: the file is larger than the limit of 1000000 bytes');
  });

  test('end imports whose paths never repeat', async () => {
    const content = Buffer.from('import idl "again";');
    const reading = readSchemas({ path: 'a.avdl', content }, async (_path, importer) => ({
      path: `./${importer.path}`,
      content,
    }));
    await expect(reading).rejects.toThrow('the limit of 1000 files');
  });

  test('allow 500 levels and no more', async () => {
    await expect(readFiles({ 'a.avdl': arrays(500) })).resolves.toBeDefined();
    await expect(readFiles({ 'a.avdl': arrays(501) })).rejects.toThrow('the limit of 500 levels');
    await expect(readFiles({ 'a.avsc': '['.repeat(500_000) })).rejects.toThrow('a.avsc:1:501: nesting is deeper');
  });

  test('protect the stack, however they are set', async () => {
    const deepDefault = `record R { R? r = ${'{"r":'.repeat(1000)}null${'}'.repeat(1000)}; }`;
    await expect(readFiles({ 'a.avdl': deepDefault }, { maxDepth: Infinity })).resolves.toBeDefined();
    await expect(readFiles({ 'a.avdl': arrays(100_000) }, { maxDepth: Infinity })).rejects.toThrow('1000 levels');
  });

  test('end the check of a default that would take exponential time', async () => {
    const records = repeat(2, (n) => `record T${n} { union { T0, T1 } t; }`);
    const reading = readFiles({
      'a.avdl': `${records} record R { T0 t = ${'{"t":'.repeat(100)}1${'}'.repeat(100)}; }`,
    });
    await expect(reading).rejects.toThrow('checking the defaults takes more than the limit');
  });

  test('refuse a huge namespace', async () => {
    await expect(readFiles({ 'a.avdl': `namespace ${'a'.repeat(501)};` })).rejects.toThrow('limit of 500 characters');
  });
});

describe('the message type', () => {
  test('is the one record with the simple name', async () => {
    const set = await readFiles({ 'a.avdl': 'record a.T {} enum b.T { A }' });
    expect(findMessageType(set, 'T').fullName).toBe('a.T');
    expect(() => findMessageType(set, 't')).toThrow(MessageTypeError);
  });

  test('is not guessed among namesakes', async () => {
    const set = await readFiles({ 'a.avdl': 'record a.T {} record b.T {}' });
    expect(() => findMessageType(set, 'T')).toThrow(
      new MessageTypeError('The name T is ambiguous: it fits a.T and b.T'),
    );
  });
});
