import { SaxesParser } from 'saxes';
import { checkName, MAX_ATTRIBUTES, XmlFault, type XmlVersion } from './names.js';
import { isInAttribute, onInstruction } from './saxes-internals.patch.js';

/** The JDK's limits for one document. */
const MAX = { expansions: 64_000, characters: 3_000_000 };
export const MAX_ENTITY_DEPTH = 40;
const PREDEFINED = new Set(['amp', 'lt', 'gt', 'quot', 'apos']);

/** `external` is in another file, and `unparsed` is no XML. */
export type Entity = { text: string } | 'external' | 'unparsed';
type Cost = typeof MAX;

/** A document's general entities. It works out whether a parser could expand them, without doing so. */
export class Entities {
  /** Whether another file may declare more. Such a file is never fetched, so any name passes. */
  areIncomplete = false;
  private readonly declared = new Map<string, Entity>();
  private readonly costs = new Map<string, Cost>();
  private readonly open: string[] = [];
  private readonly spent: Cost = { expansions: 0, characters: 0 };

  constructor(readonly version: XmlVersion) {}

  declare(name: string, entity: Entity): void {
    if (!this.declared.has(name)) this.declared.set(name, entity);
  }

  /** From now on each reference that the parser meets is checked, counted, and then stands for nothing. */
  serve(parser: SaxesParser, total = this.spent, withinAttribute = false): void {
    const get = (_: object, name: string): string => {
      if (!PREDEFINED.has(name)) this.spend(this.costOf(name, withinAttribute || isInAttribute(parser)), total);
      return '';
    };
    parser.ENTITIES = new Proxy({}, { get });
  }

  spend({ expansions, characters }: Cost, total = this.spent): void {
    if ((total.expansions += expansions) >= MAX.expansions || (total.characters += characters) > MAX.characters)
      throw new XmlFault(
        `its entities reach the limit of ${MAX.expansions} expansions or ${MAX.characters} characters`,
      );
  }

  /** Checks text as a parser would read it in that place. */
  check(text: string, inAttribute: boolean, total = this.spent): void {
    if (!/[<&\]]/.test(text)) return;
    const parser = new SaxesParser({ defaultXMLVersion: this.version, position: false });
    const place = this.open.length > 0 ? `the entity ${this.open.at(-1) ?? ''}` : 'a default value';
    parser.on('error', ({ message }) => {
      throw new XmlFault(`${place} is malformed: ${message.slice(0, 100).replace(/\.$/, '')}`);
    });
    parser.on('opentag', ({ name, attributes }) => {
      const names = Object.keys(attributes);
      if (names.length > MAX_ATTRIBUTES) parser.fail(`a tag has more than the limit of ${MAX_ATTRIBUTES} attributes`);
      for (const each of [name, ...names]) checkName(each, this.version);
    });
    onInstruction(parser, (target) => checkName(target, this.version));
    this.serve(parser, total, inAttribute);
    parser.write(inAttribute ? `<_ _="${text.replaceAll('"', "'")}"/>` : `<_>${text}</_>`).close();
  }

  private costOf(name: string, inAttribute: boolean): Cost {
    const key = `${String(inAttribute)} ${name}`;
    const known = this.costs.get(key);
    if (known) return known;
    checkName(name, this.version);
    const entity = this.declared.get(name);
    if (!entity && !this.areIncomplete) throw new XmlFault(`undefined entity ${name}`);
    if (entity === 'unparsed' || (entity === 'external' && inAttribute))
      throw new XmlFault(`the ${entity} entity ${name} cannot be used here`);
    if (typeof entity !== 'object') return { expansions: 0, characters: 0 };
    if (this.open.includes(name)) throw new XmlFault(`the entity ${name} holds itself`);
    if (this.open.push(name) > MAX_ENTITY_DEPTH)
      throw new XmlFault(`its entities nest deeper than the limit of ${MAX_ENTITY_DEPTH} levels`);
    const cost = { expansions: 1, characters: entity.text.length };
    this.check(entity.text, inAttribute, cost);
    this.open.pop();
    this.costs.set(key, cost);
    return cost;
  }
}
