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

/** The names that mean the same to the JDK's parser as to `TextDecoder`. */
const KNOWN_TO_JAVA =
  /^(utf-?8|utf-16(be|le)?|(us-)?ascii|iso[-_]?8859-([1-9]|1[356])|latin[1-5]|(windows-|cp)125[0-8]|koi8-[ru]|ibm866|tis-620|shift_jis|windows-31j|euc-(jp|kr)|iso-2022-jp|gb(k|2312|18030)|big5)$/i;
const ASCII = /^(us-)?ascii$/i;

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
  const encoding = label === declared && !KNOWN_TO_JAVA.test(label) ? undefined : canonical(label);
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
