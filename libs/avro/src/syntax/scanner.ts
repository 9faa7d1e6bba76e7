import { fail, quote, type Position, type Source } from './position.js';
import type { Name } from './syntax-tree.js';

/** Whatever walks nested types and values recurses, so no setting may allow more than the stack holds. */
const DEPTH_CEILING = 1000;

const SPACE_OR_LINE_COMMENT = /[ \t\r\n\f]+|\/\/[^\r\n]*/y;
const WORD_PART = /(`?)[\p{XID_Start}_]\p{XID_Continue}*\1/uy;

/** A cursor over IDL or JSON text. Between calls it rests on a token, past any space and comments. */
export class Scanner {
  private offset = 0;
  private depth = 0;
  private readonly maxDepth: number;

  constructor(
    private readonly source: Source,
    maxDepth: number,
  ) {
    this.maxDepth = Math.min(maxDepth, DEPTH_CEILING);
    this.advance(0);
  }

  position(): Position {
    return { source: this.source, offset: this.offset };
  }

  /** Control-Z is the end-of-file mark of old editors; Apache Avro ignores what follows it. */
  atEnd(): boolean {
    return this.offset >= this.source.text.length || this.sees('\u001a');
  }

  expectEnd(): void {
    if (!this.atEnd()) this.unexpected('the end of the file');
  }

  sees(symbol: string): boolean {
    return this.source.text.startsWith(symbol, this.offset);
  }

  accept(symbol: string): boolean {
    if (!this.sees(symbol)) return false;
    this.advance(symbol.length);
    return true;
  }

  expect(symbol: string): void {
    if (!this.accept(symbol)) this.unexpected(quote(symbol));
  }

  /** The pattern must be sticky. */
  acceptPattern(pattern: RegExp): string | undefined {
    const end = this.endOf(pattern, this.offset);
    if (end === undefined) return undefined;
    const text = this.source.text.slice(this.offset, end);
    this.advance(text.length);
    return text;
  }

  /** The next word with its backticks, so that an escaped name never equals a keyword. Empty when there is none. */
  peekWord(): string {
    const { text } = this.source;
    let end = this.offset;
    let next = this.endOf(WORD_PART, end);
    while (next !== undefined) {
      end = next;
      next = text[end] === '.' || text[end] === '-' ? this.endOf(WORD_PART, end + 1) : undefined;
    }
    return text.slice(this.offset, end);
  }

  acceptKeyword(keyword: string): boolean {
    return this.sees(keyword) && this.peekWord() === keyword && this.accept(keyword);
  }

  expectName(what: string): Name {
    const at = this.position();
    const word = this.peekWord();
    if (word === '') this.unexpected(what);
    this.advance(word.length);
    return { text: word.replaceAll('`', ''), at };
  }

  /** Reads items with commas between them, in brackets. */
  list<T>(open: string, close: string, readItem: () => T): T[] {
    const items: T[] = [];
    this.open(open);
    if (!this.sees(close)) {
      do items.push(readItem());
      while (this.accept(','));
      if (!this.sees(close)) this.unexpected(`"," or ${quote(close)}`);
    }
    this.close(close);
    return items;
  }

  open(bracket: string): void {
    const at = this.position();
    this.expect(bracket);
    if (++this.depth > this.maxDepth) fail(at, `nesting is deeper than the limit of ${this.maxDepth} levels`);
  }

  close(bracket: string): void {
    this.expect(bracket);
    this.depth--;
  }

  unexpected(expected: string): never {
    const found = this.atEnd()
      ? 'the end of the file'
      : describeFound(this.peekWord(), this.source.text.codePointAt(this.offset));
    return fail(this.position(), `expected ${expected}, found ${found}`);
  }

  advance(length: number): void {
    this.offset += length;
    while (true) {
      const end = this.sees('/*') ? this.endOfBlockComment() : this.endOf(SPACE_OR_LINE_COMMENT, this.offset);
      if (end === undefined) return;
      this.offset = end;
    }
  }

  private endOfBlockComment(): number {
    const end = this.source.text.indexOf('*/', this.offset + 2);
    return end < 0 ? fail(this.position(), 'this comment is never closed') : end + 2;
  }

  private endOf(pattern: RegExp, start: number): number | undefined {
    pattern.lastIndex = start;
    return pattern.test(this.source.text) ? pattern.lastIndex : undefined;
  }
}

function describeFound(word: string, codePoint = 0): string {
  const character = String.fromCodePoint(codePoint);
  if (word || !/[\p{C}\p{Z}]/u.test(character)) return quote(word || character);
  return `the invisible character U+${codePoint.toString(16).toUpperCase().padStart(4, '0')}`;
}
