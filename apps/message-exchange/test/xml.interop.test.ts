import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { MemoryBudget } from '@waypost/concurrency';
import fc from 'fast-check';
import { checkedXml } from '../src/api/partner/xml/checked-xml.js';

const LIMITS = { maxNesting: 500, maxTokenSize: 10_000_000 };
const JUDGE = fileURLToPath(new URL('java/ParseXml.java', import.meta.url));

async function ourVerdict(bytes) {
  const allowance = { turn: async () => undefined, memory: new MemoryBudget(1e9).open('a') };
  try {
    for await (const chunk of checkedXml([bytes], undefined, LIMITS, allowance)) void chunk;
    return 'ok';
  } catch (error) {
    if (error.code !== 'INVALID_XML') throw error;
    return error.message;
  }
}

async function compare(documents) {
  const all = documents.map((document) => Buffer.from(document));
  const input = all.map((bytes) => `${bytes.toString('base64')}\n`).join('');
  const theirs = execFileSync('java', [JUDGE], { input, encoding: 'utf8', maxBuffer: 1e9, stdio: 'pipe' }).split('\n');
  const verdicts = [];
  for (const [index, bytes] of all.entries())
    verdicts.push({ document: bytes.toString().slice(0, 900), ours: await ourVerdict(bytes), java: theirs[index] });
  return {
    takenByBoth: verdicts.filter(({ ours, java }) => ours === 'ok' && java === 'ok').length,
    onlyByUs: verdicts.filter(({ ours, java }) => ours === 'ok' && java !== 'ok').slice(0, 20),
    onlyByJava: verdicts.filter(({ ours, java }) => ours !== 'ok' && java === 'ok'),
  };
}

test('no mix of byte order marks, encodings and declarations passes that Java refuses', async () => {
  const labels =
    `UTF-8 utf8 UTF-16 UTF-16LE UTF-16BE ucs-2 unicode US-ASCII ascii latin1 latin2 latin3 latin4 latin5 latin6
    ISO8859-1 ISO_8859-1 ISO_8859-2 ISO8859-15 ISO_8859-15 cp1250 cp1252 cp1258 x-cp1252 KOI8-R KOI8-U IBM866 TIS-620 Shift_JIS windows-31j
    EUC-JP EUC-KR ISO-2022-JP GBK GB2312 GB18030 Big5 macintosh unicode-1-1-utf-8 IBM819 l1 MS_Kanji ANSI_X3.4-1968
    ISO-10646-UCS-2 csUnicode unicodeFFFE`.split(/\s+/);
  for (let part = 1; part <= 16; part++) labels.push(`ISO-8859-${part}`, `ISO_8859-${part}`, `windows-${1249 + part}`);
  const declarations = [
    '',
    ' ',
    '<?xml version="1.0"?>',
    ...labels.map((label) => `<?xml version="1.0" encoding="${label}"?>`),
  ];
  const texts = declarations.flatMap((declaration) => ['<a>x</a>', '<a>é</a>'].map((body) => declaration + body));
  const marked = texts.flatMap((text) => [text, `\ufeff${text}`, `\ufeff\ufeff${text}`]);
  const { takenByBoth, onlyByUs } = await compare([
    ...texts.map((text) => Buffer.from(text, 'latin1')),
    ...marked.flatMap((text) => [text, Buffer.from(text, 'utf16le'), Buffer.from(text, 'utf16le').swap16()]),
  ]);
  expect(onlyByUs).toEqual([]);
  expect(takenByBoth).toBeGreaterThan(300);
});

const SAMPLES = [
  `<?xml version="1.0" encoding="UTF-8" standalone="no"?>\n<!-- c --><?p i?><größe a="1&amp;" b='&#65;'>t<![CDATA[<]]><漢/>&lt;</größe>\n`,
  `<?xml version="1.1"?><a b="&#1;">\u0085<c😀/></a>`,
  `<!DOCTYPE a [<!ELEMENT a (b,(c|d)*,e?)+><!ELEMENT b (#PCDATA|c)*><!ELEMENT c EMPTY><!-- c --><?p i?>]><a/>`,
  `<!DOCTYPE a [<!ENTITY x "y"><!NOTATION n PUBLIC "p"><!ATTLIST a b CDATA #IMPLIED c (1|x) "1" d NOTATION (n) #REQUIRED e ID #FIXED '&x;'>]><a/>`,
  `<!DOCTYPE a [<!ENTITY x "<b c='&y;'/>&#38;amp;"><!ENTITY y 'z'><!ENTITY u SYSTEM "u" NDATA n><!ENTITY o SYSTEM "o">]><a b="&y;">&x;&o;</a>`,
  `<!DOCTYPE a [<!ENTITY % p "<!ENTITY x 'y'>">%p; ]><a>&x;</a>`,
  `<?xml version="1.0" standalone="no"?><!DOCTYPE a PUBLIC "-//A//B" "a.dtd" [<!ENTITY x "y">]><a b="&z;">&x;&z;</a>`,
];
const SCRAPS = [
  ...`<>&;%#"'[]()|,*?!-=/: \txyuo1é😀·\u0001\u0085\u2028\ufeff\ufffe`,
  '',
  '&x;',
  '&u;',
  '&o;',
  '%p;',
  ']]>',
  '--',
  'yes',
  'xml',
  '&#0;',
  '&#60;',
];

test('of documents with one to three slips, none passes that Java refuses, and hardly any is refused that it takes', async () => {
  const slip = fc.record({
    at: fc.noBias(fc.nat()),
    removed: fc.constantFrom(0, 0, 1, 1, 2, 3),
    added: fc.constantFrom(...SCRAPS),
  });
  const damaged = fc
    .tuple(fc.constantFrom(...SAMPLES), fc.array(slip, { minLength: 1, maxLength: 3 }))
    .map(([sample, slips]) => {
      const characters = [...sample];
      for (const { at, removed, added } of slips) characters.splice(at % characters.length, removed, added);
      return characters.join('');
    });
  expect((await compare(SAMPLES)).takenByBoth).toBe(SAMPLES.length);
  const { takenByBoth, onlyByUs, onlyByJava } = await compare(fc.sample(damaged, { seed: 17, numRuns: 12_000 }));
  expect(onlyByUs).toEqual([]);
  expect(takenByBoth).toBeGreaterThan(300);
  expect(onlyByJava.length).toBeLessThan(takenByBoth / 50);
});

test("the limits on names and entities are within Java's", async () => {
  const used = (text, times) => `<!DOCTYPE a [<!ENTITY x "${text}">]><a>${'&x;'.repeat(times)}</a>`;
  const { takenByBoth, onlyByUs } = await compare([
    ...[1000, 1001].flatMap((length) => [`<${'a'.repeat(length)}/>`, `<a ${'b'.repeat(length)}=""/>`]),
    ...[63_999, 64_001].map((times) => used('y', times)),
    ...[750, 4000].map((times) => used('<b/>'.repeat(1000), times)),
    ...[60_000, 1_000_001].map((length) => `<!DOCTYPE a [<!ENTITY % p "${' '.repeat(length)}">]><a/>`),
  ]);
  expect([takenByBoth, onlyByUs]).toEqual([5, []]);
});
