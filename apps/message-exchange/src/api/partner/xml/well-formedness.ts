import { problem } from '../../../problems.js';
import { readDoctype } from './doctype.js';
import { Entities } from './entities.js';
import { checkName, checkNameLength, MAX_ATTRIBUTES, XmlFault, type XmlVersion } from './names.js';
import {
  inCdata,
  inDeclaration,
  inDoctype,
  inEntity,
  internalsOf,
  newParser,
  onInstruction,
} from './saxes-internals.patch.js';

export interface XmlLimits {
  maxNesting: number;
  /** The most characters in one tag, comment, instruction or DOCTYPE. */
  maxTokenSize: number;
}

/** The most that is written at once. It is no more than the lowest token limit that can be set. */
export const PIECE_BYTES = 16_384;
/** In characters. With two bytes for each, it is still within the head that tells the encoding. */
const MAX_DECLARATION = 500;
/** Between `&` and `;`. */
const MAX_WORD = 1024;
/** One that is followed by something that no reference can hold, or by too long a name. */
const BARE_AMPERSAND = /&(?=[^\s;&<>"']{0,1024}[\s&<>"']|[^\s;&<>"']{1025})/g;
const ABOUT_AMPERSANDS = 'an & starts no reference; write it as &amp;';
const ABOUT_DECLARATIONS = `its XML declaration is over the limit of ${MAX_DECLARATION} characters`;
/** V8 keeps a name of this length or more as a view into its piece, and so keeps the whole piece. */
const VIEWED_NAME = 13;

/** Checks XML text piece by piece, as the JDK's parser would. Entities are neither expanded nor fetched. Each piece must be within the token limit. */
export class WellFormedness {
  private readonly parser = newParser();
  private readonly internals = internalsOf(this.parser);
  private written = 0;
  private lastTokenEnd = 0;
  /** Of a token that has run past the end of a piece. */
  private tokenStart?: number;
  private depth = 0;
  private openNames = 0;
  private viewedNames = 0;
  private doctypeSize = 0;
  private attributes = 0;
  private doctypeParts: string[] = [];
  private version: XmlVersion = '1.0';

  constructor(private readonly limits: XmlLimits) {
    const { parser } = this;
    parser.on('error', ({ message }) => this.refuse(withoutLongNames(message.replace(/^\d+:\d+: |\.$/g, ''))));
    parser.on('cdata', () => this.endToken());
    onInstruction(parser, (target) => {
      this.endToken();
      checkName(target, this.version);
    });
    parser.on('xmldecl', ({ version }) => {
      this.endToken();
      if (parser.position > MAX_DECLARATION) this.refuse(ABOUT_DECLARATIONS);
      this.version = version === '1.0' || version === '1.1' ? version : this.refuse('its version must be 1.0 or 1.1');
    });
    // saxes reports a comment before it has read the closing `>`.
    parser.on('comment', () => this.endToken(1));
    parser.on('doctype', (doctype) => {
      this.endToken();
      const whole = this.doctypeParts.splice(0).join('') + doctype;
      this.doctypeSize = whole.length;
      const entities = new Entities(this.version);
      readDoctype(whole, parser.xmlDecl.standalone === 'yes', entities);
      entities.serve(parser);
    });
    parser.on('attribute', ({ name }) => {
      checkName(name, this.version);
      if (++this.attributes > MAX_ATTRIBUTES)
        this.refuse(`a tag has more than the limit of ${MAX_ATTRIBUTES} attributes`);
    });
    parser.on('opentag', (tag) => {
      this.endToken();
      checkName(tag.name, this.version);
      tag.attributes = {};
      this.attributes = 0;
      this.openNames += tag.name.length;
      if (tag.name.length >= VIEWED_NAME) this.viewedNames++;
      if (++this.depth > limits.maxNesting)
        this.refuse(`it nests deeper than the limit of ${limits.maxNesting} levels`);
      this.checkSize(this.openNames);
    });
    parser.on('closetag', (tag) => {
      this.endToken();
      this.openNames -= tag.name.length;
      if (tag.name.length >= VIEWED_NAME) this.viewedNames--;
      this.depth--;
    });
  }

  /** An upper estimate of the memory that the parser keeps between two pieces, at two bytes a character. */
  get heldBytes(): number {
    const openToken = this.written - (this.tokenStart ?? this.written);
    return 2 * (openToken + this.openNames + this.viewedNames * PIECE_BYTES + 2 * this.doctypeSize);
  }

  write(piece: string): void {
    const offset = this.written;
    // The byte order mark is gone by now, and saxes would drop another.
    if (offset === 0 && piece.startsWith('\ufeff')) this.refuse('it starts with two byte order marks');
    try {
      this.parse(piece);
      // saxes would gather an unfinished name up to the token limit.
      for (const name of [this.internals.name, this.internals.piTarget]) checkNameLength(name);
    } catch (error) {
      throw error instanceof XmlFault ? this.refuse(error.message) : error;
    }
    this.written += piece.length;
    this.dropGatheredText();
    if (inCdata(this.internals.state)) {
      this.tokenStart = undefined;
      return;
    }
    // Text holds no `<`, so the first one after the last token starts the token that is still open.
    const open = piece.indexOf('<', this.lastTokenEnd - offset);
    if (open >= 0) this.tokenStart ??= offset + open;
    this.checkSize(this.written - (this.tokenStart ?? this.written));
  }

  end(): void {
    this.parser.close();
  }

  /** `ahead` is for a fault in the character that would come next. */
  refuse(reason: string, ahead = 0): never {
    const { line, column } = this.parser;
    throw problem(
      'INVALID_XML',
      `The body is not well-formed XML at line ${line}, column ${Math.max(column + ahead, 1)}: ${reason}.`,
    );
  }

  /** saxes takes all up to the next `;` as a name, so a bare `&` is caught here, where its position is known. */
  private parse(piece: string): void {
    const { entity } = this.internals;
    if (entity && entity.length + piece.indexOf(';') > MAX_WORD) this.refuse(ABOUT_AMPERSANDS);
    let start = 0;
    for (const { index } of piece.matchAll(BARE_AMPERSAND)) {
      this.parser.write(piece.slice(start, (start = index + 1)));
      if (inEntity(this.internals.state)) this.refuse(ABOUT_AMPERSANDS);
    }
    this.parser.write(piece.slice(start));
    if (this.internals.entity.length > MAX_WORD) this.refuse(ABOUT_AMPERSANDS);
  }

  /** saxes gathers text fragment by fragment, at many times its size. Only a DOCTYPE's is needed, and is kept as one copy. */
  private dropGatheredText(): void {
    const { state, text } = this.internals;
    if (inDoctype(state)) this.doctypeParts.push(Buffer.from(text).toString());
    if (!inDeclaration(state)) this.internals.text = '';
    else if (text.length > MAX_DECLARATION) this.refuse(ABOUT_DECLARATIONS);
  }

  private endToken(ahead = 0): void {
    this.lastTokenEnd = this.parser.position + ahead;
    if (this.tokenStart !== undefined) this.checkSize(this.lastTokenEnd - this.tokenStart);
    this.tokenStart = undefined;
  }

  private checkSize(characters: number): void {
    const { maxTokenSize } = this.limits;
    if (characters > maxTokenSize)
      this.refuse(`a tag, comment or DOCTYPE is over the limit of ${maxTokenSize} characters`);
  }
}

function withoutLongNames(message: string): string {
  return message.length > 200 ? `${message.slice(0, 200)}...` : message;
}
