/** Enough to hold the longest XML declaration that is allowed. */
export const HEAD_BYTES = 1024;

const DECLARED = /^<\?xml\s[^>]*?encoding\s*=\s*["']([^"']*)["']/;

/** How a document's first bytes give its encoding away, longest first, and how many of them are a byte order mark. */
const SIGNATURES: [hex: string, encoding: string, markBytes: number][] = [
  ['0000feff', 'UTF-32', 4],
  ['fffe0000', 'UTF-32', 4],
  ['0000003c', 'UTF-32', 0],
  ['3c000000', 'UTF-32', 0],
  ['4c6fa794', 'EBCDIC', 0],
  ['003c003f', 'utf-16be', 0],
  ['3c003f00', 'utf-16le', 0],
  ['2b2f76', 'UTF-7', 0],
  ['efbbbf', 'utf-8', 3],
  ['feff', 'utf-16be', 2],
  ['fffe', 'utf-16le', 2],
];

/** Names that `TextDecoder` knows, and the JDK's parser does not. */
const UNKNOWN_TO_JAVA = new Set(
  `unicode11utf8 unicode20utf8 x-unicode20utf8 ucs-2 unicode csunicode unicodefeff unicodefffe visual logical koi koi8-ru dos-874
  iso88591 iso88592 iso88593 iso88594 iso88595 iso88596 iso88597 iso88598 iso88599 iso885910 iso885911 iso885913 iso885914
  iso885915 iso-8859-6-e iso-8859-6-i iso-8859-8-e csiso88596e csiso88596i csiso88598e csiso88598i iso-8859-10 iso8859-10
  iso8859-11 iso-8859-14 iso8859-14 iso-ir-157 csisolatin6 latin6 l6 csmacintosh mac macintosh x-mac-roman x-mac-cyrillic
  x-mac-ukrainian x-cp1250 x-cp1251 x-cp1252 x-cp1253 x-cp1254 x-cp1255 x-cp1256 x-cp1257 x-cp1258 chinese
  csiso58gb231280 gb_2312 gb_2312-80 iso-ir-58 x-gbk cn-big5 x-x-big5`.split(/\s+/),
);
const ASCII = /^((us-)?ascii|ansi_x3\.4-1968)$/i;

export interface XmlEncoding {
  encoding: string;
  markBytes: number;
  /** `TextDecoder` takes any byte for ASCII, and Java does not. */
  isAscii: boolean;
}

/** The byte order mark, else the `charset` parameter, else the declaration, else UTF-8. Or why none will do. */
export function encodingOf(head: Buffer, charset: string | undefined): XmlEncoding | { fault: string } {
  const start = head.toString('hex', 0, 4);
  const [, shown, markBytes = 0] = SIGNATURES.find(([hex]) => start.startsWith(hex)) ?? [];
  if (shown && !shown.startsWith('utf-')) return { fault: `its encoding ${shown} is not supported; send UTF-8` };
  const isWide = shown?.startsWith('utf-16') ?? false;
  const text = new TextDecoder(isWide ? shown : 'latin1').decode(head.subarray(markBytes, HEAD_BYTES));
  if (!isWide && /^\s*\0|^<\0/.test(text)) return { fault: 'it seems to be UTF-16 without a byte order mark; add one' };
  if (!/^(\s*(<|$)|\ufeff|\xef\xbb\xbf)/.test(text))
    return { fault: 'it does not start with <, so it is no XML, or in an encoding that is not supported' };

  const declared = DECLARED.exec(text)?.[1];
  // After a mark, Java still goes by the declaration.
  const label = (shown ? declared : (charset ?? declared)) ?? shown ?? 'utf-8';
  const encoding = label === declared && UNKNOWN_TO_JAVA.has(label.toLowerCase()) ? undefined : canonical(label);
  if (!encoding) return { fault: `its encoding ${label.slice(0, 40)} is not supported` };
  const fits = isWide ? /^utf-16$/i.test(label) || encoding === shown : !encoding.startsWith('utf-16');
  if (!fits) return { fault: `it is said to be ${label}, but its bytes are ${isWide ? 'UTF-16' : 'not'}` };
  return { encoding: shown && isWide ? shown : encoding, markBytes, isAscii: ASCII.test(label) };
}

function canonical(label: string): string | undefined {
  try {
    return new TextDecoder(label).encoding;
  } catch {
    return undefined;
  }
}
