import { isChar as isChar10 } from 'xmlchars/xml/1.0/ed5.js';
import { isChar as isChar11 } from 'xmlchars/xml/1.1/ed2.js';
import { MAX_ENTITY_DEPTH, type Entities, type Entity } from './entities.js';
import { checkName, isNameToken, XmlFault } from './names.js';

const SPACE = /[ \t\r\n]+/y;
const WORD = /[^ \t\r\n<>[\]()|,?*+"'%;&]+/y;
const LITERAL = /"[^"]*"|'[^']*'/y;
const PUBLIC_ID = /^[\w \r\n'()+,./:=?;!*#@$%-]*$/;
const ATTRIBUTE_TYPE = /CDATA|IDREFS?|ID|ENTITY|ENTITIES|NMTOKENS?/y;
const REFERENCE = /&#x([\da-fA-F]+);|&#(\d+);|&([^&%;]+);|[&%]/g;
const MAX_GROUP_DEPTH = 100;
/** A DOCTYPE is read in one step, so this bounds that step. Comments and white space, which are quick, do not count. */
const MAX_MARKUP = 65_536;
const COMMENT_REST = /[^]*?--/y;

/** Reads what stands between `<!DOCTYPE` and its `>`, which saxes only skips, and declares its entities. */
export function readDoctype(text: string, isStandalone: boolean, entities: Entities): void {
  new Declarations(text, entities).readDoctype();
  if (isStandalone) entities.areIncomplete = false;
}

/** Follows the grammar of XML 1.0, sections 2.8, 3.2, 3.3, 4.2 and 4.7. */
class Declarations {
  private at = 0;

  constructor(
    private readonly text: string,
    private readonly entities: Entities,
    private readonly parameters = new Map<string, Entity>(),
    private readonly read = { markup: 0 },
    private readonly depth = 0,
  ) {}

  readDoctype(): void {
    this.spacedName();
    if (this.take(SPACE) && this.externalId()) this.entities.areIncomplete = true;
    if (this.sign('[')) this.subset(() => this.sign(']'));
    if (!this.isAtEnd()) this.fail();
  }

  private subset(hasEnded: () => boolean): void {
    while (!hasEnded()) {
      if (this.take(/%/y)) this.parameterReference();
      else if (this.take(/<!--/y)) this.need(COMMENT_REST, />/y);
      else if (this.take(/<\?/y)) this.instruction();
      else this.declaration();
    }
  }

  private declaration(): void {
    const kind = this.need(/<!(ELEMENT|ATTLIST|ENTITY|NOTATION)/y);
    if (kind === '<!ENTITY') this.entity();
    else this.spacedName();
    if (kind === '<!ELEMENT') this.content();
    if (kind === '<!ATTLIST') while (this.take(SPACE) && this.text[this.at] !== '>') this.attribute();
    if (kind === '<!NOTATION' && !(this.take(SPACE) && this.externalId(true))) this.fail();
    if (!this.sign('>')) this.fail();
  }

  private instruction(): void {
    if (this.name().toLowerCase() === 'xml') this.fail();
    this.need(/\?>|[ \t\r\n][^]*?\?>/y);
  }

  private parameterReference(): void {
    const entity = this.parameters.get(this.name());
    this.need(/;/y);
    if (entity === 'external') this.entities.areIncomplete = true;
    if (typeof entity !== 'object') return;
    if (this.depth >= MAX_ENTITY_DEPTH)
      throw new XmlFault(`its entities nest deeper than the limit of ${MAX_ENTITY_DEPTH} levels`);
    this.entities.spend({ expansions: 1, characters: entity.text.length });
    const inner = new Declarations(entity.text, this.entities, this.parameters, this.read, this.depth + 1);
    inner.subset(() => inner.isAtEnd());
  }

  private entity(): void {
    const isParameter = this.take(/[ \t\r\n]+%/y) !== undefined;
    const name = this.spacedName();
    this.need(SPACE);
    let entity: Entity = this.externalId() ? 'external' : { text: this.replacementOf(this.literal()) };
    if (entity === 'external' && !isParameter && this.take(/[ \t\r\n]+NDATA/y) && this.spacedName())
      entity = 'unparsed';
    if (!isParameter) this.entities.declare(name, entity);
    else if (!this.parameters.has(name)) this.parameters.set(name, entity);
  }

  /** Character references are replaced where an entity is declared, and other entities only where it is used. */
  private replacementOf(value: string): string {
    const { version } = this.entities;
    return value.replace(REFERENCE, (whole, hex?: string, decimal?: string, name?: string) => {
      if (name !== undefined) checkName(name, version);
      if (name !== undefined) return whole;
      const code = hex === undefined ? Number(decimal) : parseInt(hex, 16);
      if ((version === '1.0' ? isChar10 : isChar11)(code)) return String.fromCodePoint(code);
      throw new XmlFault(`an entity's value in the DOCTYPE cannot hold ${whole.slice(0, 20)}`);
    });
  }

  private externalId(mayLackAddress = false): boolean {
    const kind = this.take(/SYSTEM|PUBLIC/y);
    if (!kind) return false;
    this.need(SPACE);
    const first = this.literal();
    const address = kind === 'SYSTEM' ? first : this.take(/[ \t\r\n]+("[^"]*"|'[^']*')/y);
    if ((kind === 'PUBLIC' && !PUBLIC_ID.test(first)) || (address === undefined && !mayLackAddress)) this.fail();
    // Java takes no character beyond the first 65,536 here.
    if (/[\ud800-\udbff]/.test(address ?? '')) this.fail();
    return true;
  }

  private content(): void {
    this.need(SPACE);
    if (this.take(/EMPTY|ANY/y)) return;
    this.need(/\(/y);
    if (this.sign('#PCDATA')) this.mixed();
    else this.group(1);
  }

  private mixed(): void {
    let isMixed = false;
    for (; this.sign('|'); isMixed = true) this.name();
    this.need(isMixed ? /\)\*/y : /\)\*?/y);
  }

  /** A sequence or a choice, after its opening bracket. */
  private group(depth: number): void {
    if (depth > MAX_GROUP_DEPTH)
      throw new XmlFault(`a content model nests deeper than the limit of ${MAX_GROUP_DEPTH} levels`);
    let separator: string | undefined;
    do {
      if (this.sign('(')) this.group(depth + 1);
      else if (this.name()) this.take(/[?*+]/y);
      this.take(SPACE);
      separator ??= this.text[this.at] === '|' ? '|' : ',';
    } while (this.sign(separator));
    this.need(/\)[?*+]?/y);
  }

  private attribute(): void {
    this.name();
    this.need(SPACE);
    if (!this.take(ATTRIBUTE_TYPE)) this.enumeration(this.take(/NOTATION[ \t\r\n]+/y) !== undefined);
    this.need(SPACE);
    if (this.take(/#REQUIRED|#IMPLIED/y)) return;
    this.take(/#FIXED[ \t\r\n]+/y);
    this.entities.check(this.literal(), true);
  }

  private enumeration(ofNames: boolean): void {
    this.need(/\(/y);
    do {
      this.take(SPACE);
      if (ofNames) this.name();
      else if (!isNameToken(this.need(WORD), this.entities.version)) this.fail();
    } while (this.sign('|'));
    this.need(/\)/y);
  }

  private literal(): string {
    return this.need(LITERAL).slice(1, -1);
  }

  private name(): string {
    const name = this.need(WORD);
    checkName(name, this.entities.version);
    return name;
  }

  private spacedName(): string {
    this.need(SPACE);
    return this.name();
  }

  /** Passes white space and, if it comes next, the sign and the white space after it. */
  private sign(sign: string): boolean {
    this.take(SPACE);
    if (!this.text.startsWith(sign, this.at)) return false;
    this.at += sign.length;
    this.take(SPACE);
    return true;
  }

  private isAtEnd(): boolean {
    this.take(SPACE);
    return this.at === this.text.length;
  }

  private take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text)?.[0];
    this.at += found?.length ?? 0;
    if (found && pattern !== SPACE && pattern !== COMMENT_REST && (this.read.markup += found.length) > MAX_MARKUP)
      throw new XmlFault(`the declarations in its DOCTYPE are over the limit of ${MAX_MARKUP} characters`);
    return found;
  }

  private need(...patterns: RegExp[]): string {
    return patterns.map((pattern) => this.take(pattern) ?? this.fail()).join('');
  }

  private fail(): never {
    const around = this.text.slice(Math.max(0, this.at - 20), this.at + 20);
    throw new XmlFault(`its DOCTYPE is malformed near ${JSON.stringify(around)}`);
  }
}
