import { NAME_RE as FOURTH_EDITION, NMTOKEN_RE } from 'xmlchars/xml/1.0/ed4.js';
import { NAME_RE as VERSION_1_1, NMTOKEN_RE as TOKEN_1_1 } from 'xmlchars/xml/1.1/ed2.js';

/** The JDK's own limits. */
const MAX_NAME_LENGTH = 1000;
export const MAX_ATTRIBUTES = 10_000;
const ASCII_NAME = /^[A-Za-z_:][\w:.-]*$/;

export type XmlVersion = '1.0' | '1.1';

/** Something that is not well-formed. Whoever catches it knows where. */
export class XmlFault extends Error {}

export function checkNameLength(name: string): void {
  if (name.length > MAX_NAME_LENGTH) throw new XmlFault(`a name is over the limit of ${MAX_NAME_LENGTH} characters`);
}

/** Java has the letters of XML 1.0's fourth edition, which are fewer than those that saxes takes. */
export function checkName(name: string, version: XmlVersion): void {
  checkNameLength(name);
  if (!ASCII_NAME.test(name) && !(version === '1.0' ? FOURTH_EDITION : VERSION_1_1).test(name))
    throw new XmlFault(`${JSON.stringify(name.slice(0, 40))} is no name that Java's parser takes`);
}

export function isNameToken(token: string, version: XmlVersion): boolean {
  return token.length <= MAX_NAME_LENGTH && (version === '1.0' ? NMTOKEN_RE : TOKEN_1_1).test(token);
}
