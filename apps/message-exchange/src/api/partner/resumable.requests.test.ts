import fc from 'fast-check';
import { uploadMetadata } from './resumable.requests.js';

const base64 = (text) => Buffer.from(text).toString('base64');

test('any file name comes through Upload-Metadata, whatever other keys it has', () => {
  const others = fc.uniqueArray(fc.stringMatching(/^[a-e]{1,5}$/), { maxLength: 3 });
  const property = fc.property(
    fc.string({ unit: 'grapheme' }),
    others,
    fc.constantFrom(',', ', '),
    (filename, keys, comma) => {
      const header = [`filename ${base64(filename)}`, ...keys, `filetype ${base64('a/b')}`].join(comma);
      expect(uploadMetadata.parse(header)).toEqual({ header, filename, filetype: 'a/b' });
    },
  );
  fc.assert(property, { seed: 25 });
});

test.each([
  ['filetype application/pdf;x', 'must be pairs'],
  ['filetype YQ==,filetype YQ==', 'has a key twice'],
  ['filetype', 'must have the key filetype'],
  ['filetype YQ==,filename /w==', 'UTF-8'],
  [`filetype ${base64('a/b;\r\nx: y')}`, 'control character'],
])('%s is refused with its cause', (header, cause) => {
  expect(uploadMetadata.safeParse(header).error.issues[0].message).toContain(cause);
});
