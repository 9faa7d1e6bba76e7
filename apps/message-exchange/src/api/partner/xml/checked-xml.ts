import { isAscii } from 'node:buffer';
import { TextDecoder } from 'node:util';
import type { Claim } from '@waypost/concurrency';
import { PIECE_BYTES, WellFormedness, type XmlLimits } from './well-formedness.js';
import { encodingOf, HEAD_BYTES } from './xml-encoding.js';

export type { XmlLimits };

/** An ordinary document stays below this, which the upload's own claim covers. */
const UNCLAIMED_BYTES = 512 * 1024;

/** What the check may use of the replica. */
export interface Allowance {
  /** Resolves when it may take its next step. */
  turn(): Promise<void>;
  memory: Claim;
}

/** Passes the bytes on unchanged, and throws a 400 problem as soon as they are not well-formed XML. */
export async function* checkedXml(
  chunks: AsyncIterable<Buffer>,
  charset: string | undefined,
  limits: XmlLimits,
  allowance: Allowance,
): AsyncGenerator<Buffer> {
  const check = new WellFormedness(limits);
  let unchecked: Buffer = Buffer.alloc(0);
  let decoding: Decoding | undefined;
  const checkPiece = (): Decoding => {
    decoding ??= new Decoding(unchecked, charset, check);
    decoding.write(unchecked.subarray(0, PIECE_BYTES));
    unchecked = unchecked.subarray(PIECE_BYTES);
    allowance.memory.resize(Math.max(0, check.heldBytes - UNCLAIMED_BYTES));
    return decoding;
  };
  for await (const chunk of chunks) {
    unchecked = unchecked.length > 0 ? Buffer.concat([unchecked, chunk]) : chunk;
    while (unchecked.length >= (decoding ? 1 : HEAD_BYTES)) {
      // A document of one piece need not wait.
      if (decoding) await allowance.turn();
      checkPiece();
    }
    yield chunk;
  }
  checkPiece().end();
}

class Decoding {
  private readonly strict: TextDecoder;
  /** Runs beside the strict decoder, which tells that a byte is wrong but not where. */
  private readonly lenient: TextDecoder;
  private readonly isAscii: boolean;
  private markBytes: number;

  constructor(
    head: Buffer,
    charset: string | undefined,
    private readonly check: WellFormedness,
  ) {
    const found = encodingOf(head, charset);
    const { encoding, markBytes, isAscii } = 'fault' in found ? check.refuse(found.fault) : found;
    this.strict = new TextDecoder(encoding, { fatal: true, ignoreBOM: true });
    this.lenient = new TextDecoder(encoding, { ignoreBOM: true });
    [this.markBytes, this.isAscii] = [markBytes, isAscii];
  }

  write(bytes: Buffer): void {
    this.decode(bytes.subarray(this.markBytes), true);
    this.markBytes = 0;
  }

  end(): void {
    this.decode(Buffer.alloc(0), false);
    this.check.end();
  }

  private decode(bytes: Buffer, stream: boolean): void {
    const text = this.lenient.decode(bytes, { stream });
    try {
      this.strict.decode(bytes, { stream });
    } catch {
      this.refuseAt(text, /\ufffd/, this.strict.encoding);
    }
    if (this.isAscii && !isAscii(bytes)) this.refuseAt(text, /[^ -~\t\r\n]/, 'ASCII');
    this.check.write(text);
  }

  private refuseAt(text: string, wrong: RegExp, encoding: string): never {
    this.check.write(text.split(wrong, 1)[0] ?? '');
    this.check.refuse(`its bytes are not valid ${encoding}; name its encoding in the XML declaration or in charset`, 1);
  }
}
