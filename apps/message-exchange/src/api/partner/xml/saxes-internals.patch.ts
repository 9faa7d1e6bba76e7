import { SaxesParser } from 'saxes';

/** Private fields of saxes. It gathers `text` without bound, so the check has to read and clear it. */
export interface SaxesInternals {
  state: number;
  text: string;
  name: string;
  piTarget: string;
  entity: string;
  entityReturnState?: number;
  stateTable: (() => void)[];
}

export const internalsOf = (parser: SaxesParser): SaxesInternals => parser as unknown as SaxesInternals;

/**
 * saxes adds a handler to the parser under a computed name. After a few of those V8 makes the parser a hash table, which
 * is several times slower to read. Names that are written out have no such effect, so they are set first.
 */
export function newParser(): SaxesParser {
  const parser = new SaxesParser();
  const fields = parser as unknown as Record<string, unknown>;
  fields.errorHandler = fields.xmldeclHandler = fields.piHandler = fields.cdataHandler = undefined;
  fields.commentHandler = fields.doctypeHandler = fields.attributeHandler = undefined;
  fields.openTagHandler = fields.closeTagHandler = undefined;
  return parser;
}

/** Gives each instruction's target. saxes would take `<?a?b?>` for `<?a ?b?>`, which this makes an error. */
export function onInstruction(parser: SaxesParser, listener: (target: string) => void): void {
  const [internals, readingTarget, afterQuestionMark] = [internalsOf(parser), 24, 26];
  const read = internals.stateTable[readingTarget];
  let isBare = false;
  internals.stateTable[readingTarget] = () => {
    read?.call(parser);
    isBare = internals.state === afterQuestionMark;
  };
  parser.on('processinginstruction', ({ target, body }) => {
    if (isBare && body !== '') parser.fail("a space must follow an instruction's target");
    isBare = false;
    listener(target);
  });
}

/** Whether the reference that is being read stands in an attribute's value. */
export const isInAttribute = (parser: SaxesParser): boolean => internalsOf(parser).entityReturnState === 40;
export const inEntity = (state: number): boolean => state === 14;
export const inDoctype = (state: number): boolean => state >= 2 && state <= 12;
export const inCdata = (state: number): boolean => state >= 20 && state <= 22;
export const inDeclaration = (state: number): boolean => state >= 27 && state <= 33;
