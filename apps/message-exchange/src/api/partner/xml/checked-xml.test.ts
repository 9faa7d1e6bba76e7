import { MemoryBudget } from '@waypost/concurrency';
import fc from 'fast-check';
import { checkedXml } from './checked-xml.js';

const LIMITS = { maxNesting: 500, maxTokenSize: 20_000 };

/** The detail of the refusal, or nothing. */
async function faultIn(document, { charset = undefined, chunkSize = 7000 } = {}) {
  const bytes = Buffer.from(document);
  async function* chunks() {
    for (let start = 0; start < bytes.length; start += chunkSize) yield bytes.subarray(start, start + chunkSize);
  }
  const passed = [];
  const allowance = { turn: async () => undefined, memory: new MemoryBudget(1e9).open('a') };
  try {
    for await (const chunk of checkedXml(chunks(), charset, LIMITS, allowance)) passed.push(chunk);
  } catch (error) {
    expect(error).toMatchObject({ status: 400, code: 'INVALID_XML' });
    return error.message;
  }
  expect(Buffer.concat(passed).equals(bytes)).toBe(true);
  return undefined;
}

const declaring = (encoding) => `<?xml version="1.0" encoding="${encoding}"?>\r\n<größe>ä</größe>`;
const comment = (length) => `<!--${'x'.repeat(length - 7)}-->`;

test.each([
  ['UTF-8 with a byte order mark', `\ufeff${declaring('utf-8')}`],
  ['UTF-16LE', Buffer.from(`\ufeff${declaring('UTF-16')}`, 'utf16le')],
  ['UTF-16BE without a byte order mark', Buffer.from(declaring('UTF-16'), 'utf16le').swap16()],
  ['declared Windows-1252', Buffer.from(declaring('windows-1252'), 'latin1')],
  ['declared Shift_JIS', Buffer.from("<?xml version='1.0' encoding='Shift_JIS'?><a>\x83\x5c</a>", 'latin1')],
  ['entities within entities', `<!DOCTYPE a [<!ENTITY x "xxxx"><!ENTITY y "&x;&x;&x;">]><a b="&y;">&y;&amp;</a>`],
  ['entities of an external DTD', '<!DOCTYPE a SYSTEM "a.dtd"><a>&uuml;</a>'],
  ['a bare & where it is allowed', '<!-- a & b --><a><![CDATA[a & b]]></a>'],
  ['an entity declared early in a long DOCTYPE', `<!DOCTYPE a [<!ENTITY x "y">${' '.repeat(19_000)}]><a>&x;</a>`],
  ['500 levels', '<a>'.repeat(500) + '</a>'.repeat(500)],
  ['text and CDATA beyond the token limit', `<a>${'x&lt;'.repeat(20_000)}<![CDATA[${'<]'.repeat(50_000)}]]></a>`],
  ['a comment of exactly the limit', `<a>text${comment(20_000)}</a>`],
])('%s is well-formed', async (_, document) => {
  expect(await faultIn(document)).toBeUndefined();
});

test('charset overrules the declaration', async () => {
  expect(await faultIn(Buffer.from(declaring('UTF-8'), 'latin1'), { charset: 'iso-8859-1' })).toBeUndefined();
});

test.each([
  ['', 'line 1, column 1: document must contain a root element'],
  ['<a>\r\n <b></a>', 'line 2, column 8: unexpected close tag'],
  ['<a b="1" b="2"/>', 'duplicate attribute'],
  ['<a>&nbsp;</a>', 'undefined entity'],
  ['<!DOCTYPE a [<!ENTITY x "y">]><a>&z;</a>', 'undefined entity'],
  ['<a>\0</a>', 'disallowed character'],
  [Buffer.from('<a>\nZürich</a>', 'latin1'), 'line 2, column 2: its bytes are not valid utf-8'],
  [declaring('UTF-16'), 'it is said to be UTF-16, but its bytes are not'],
  [declaring('klingon'), 'its encoding klingon is not supported'],
  ['\ufeff\ufeff<a/>', 'two byte order marks'],
  [`\ufeff${declaring('UTF-16')}`, 'it is said to be UTF-16, but its bytes are not'],
  [Buffer.from(`\ufeff${declaring('UTF-8')}`, 'utf16le'), 'it is said to be UTF-8, but its bytes are UTF-16'],
  [Buffer.from('<a/>', 'utf16le'), 'UTF-16 without a byte order mark'],
  [Buffer.from('4c6fa7949340a58599', 'hex'), 'its encoding EBCDIC is not supported'],
  ['%PDF-1.7', 'it is no XML'],
  [declaring('US-ASCII'), 'line 2, column 4: its bytes are not valid ASCII'],
  ['<?xml version="1.5"?><a/>', 'must be 1.0 or 1.1'],
  ['<?a?b?><a/>', 'a space must follow'],
  ['<!DOCTYPE a [<!ENTITY x "<?a?b?>">]><a>&x;</a>', 'a space must follow'],
  [`<!DOCTYPE a [<!ENTITY % p "<!ATTLIST a${" a ID ']'".repeat(1000)}>">${'%p;'.repeat(330)}]><a/>`, 'limit of 65536'],
  ['<a😀/>', "no name that Java's parser takes"],
  ['<!DOCTYPE a [<!ELEMENT a (b,c|d)>]><a/>', 'its DOCTYPE is malformed near'],
  ['<!DOCTYPE a [<!ENTITY x "<b>">]><a>&x;</a>', 'the entity x is malformed'],
  ['<!DOCTYPE a [<!ENTITY x "<b/>">]><a b="&x;"/>', 'the entity x is malformed'],
  ['<!DOCTYPE a [<!ENTITY x "&x;">]><a>&x;</a>', 'the entity x holds itself'],
  [
    `<!DOCTYPE a [<!ENTITY e0 "x">${Array.from({ length: 9 }, (_, n) => `<!ENTITY e${n + 1} "${`&e${n};`.repeat(10)}">`).join('')}]><a>&e9;</a>`,
    'limit of 64000 expansions',
  ],
  ['<a>'.repeat(501), 'limit of 500 levels'],
  [`<a>text${comment(20_001)}</a>`, 'limit of 20000 characters'],
  [`<a b="${'x'.repeat(50_000)}`, 'limit of 20000 characters'],
  ...['<', '<a ', '<a></', '<?'].map((start) => [start + 'x'.repeat(50_000), 'a name is over the limit of 1000']),
  [`<a>&${'ж'.repeat(50_000)};</a>`, 'write it as &amp;'],
  ['<a>\nAT&T\n<b>x;</b></a>', 'line 2, column 3: an & starts no reference'],
  ['<!DOCTYPE a [<!-- <!ENTITY x "y"> -->]><a>&x;</a>', 'undefined entity'],
  [`<!DOCTYPE a [${'<!-- -->'.repeat(5000)}]><a/>`, 'limit of 20000 characters'],
])('malformed document %# is refused with its cause', async (document, cause) => {
  expect(await faultIn(document)).toContain(cause);
});

const { element } = fc.letrec((tie) => ({
  element: fc
    .tuple(fc.constantFrom('a', 'ü:x', '漢'), fc.array(tie('content'), { maxLength: 4 }))
    .map(([name, content]) => `<${name} k="é&quot;">${content.join('')}</${name}>`),
  content: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom('😀 €\r\n', '<![CDATA[<]]]>', '<!-- - -->', '&#x41;', '<?p i?>', 'x'.repeat(600)),
    tie('element'),
  ),
}));
const chunkSize = fc.integer({ min: 1, max: 200 });

test('a document passes however it is cut into chunks, and no truncation of it does', async () => {
  const property = fc.asyncProperty(
    element,
    fc.constantFrom('utf8', 'utf16le'),
    chunkSize,
    fc.nat(),
    async (text, encoding, size, cut) => {
      const bytes = Buffer.from(`\ufeff${text}`, encoding);
      expect(await faultIn(bytes, { chunkSize: size })).toBeUndefined();
      expect(await faultIn(bytes.subarray(0, cut % bytes.length), { chunkSize: size })).toMatch(/line \d+, column \d+/);
    },
  );
  await fc.assert(property, { seed: 2, numRuns: 300 });
});

test('the verdict on a damaged document does not depend on its chunks', async () => {
  const property = fc.asyncProperty(element, fc.nat(), fc.nat(255), chunkSize, async (text, at, byte, size) => {
    const bytes = Buffer.from(text);
    bytes[at % bytes.length] = byte;
    expect(typeof (await faultIn(bytes, { chunkSize: size }))).toBe(typeof (await faultIn(bytes)));
  });
  await fc.assert(property, { seed: 3, numRuns: 500 });
});

test.each([100, 7000])(
  'a name or a declared value over its limit is refused, in chunks of %i bytes too',
  async (chunkSize) => {
    const documents = (over) => [
      `<a>${'x'.repeat(2000)}&#${'65'.padStart(1023 + over, '0')};</a>`,
      `<!DOCTYPE a SYSTEM "a.dtd"><a>&${'e'.repeat(1000 + over)};</a>`,
      `<${'a'.repeat(1000 + over)}/>`,
      `${'<?xml version="1.0"'.padEnd(498 + over)}?><a/>`,
    ];
    for (const document of documents(0)) expect(await faultIn(document, { chunkSize })).toBeUndefined();
    for (const document of documents(1)) expect(await faultIn(document, { chunkSize })).toContain('not well-formed');
  },
);
