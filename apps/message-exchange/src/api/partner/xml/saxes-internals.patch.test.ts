import { SaxesParser } from 'saxes';
import { inCdata, inDeclaration, inDoctype, inEntity, internalsOf } from './saxes-internals.patch.js';

const STATES = { inEntity, inDoctype, inCdata, inDeclaration };

test.each([
  ['<a>&na', 'inEntity', { entity: 'na' }],
  ['<!DOCTYPE a', 'inDoctype', { text: ' a' }],
  ['<!DOCTYPE a [<?b c?', 'inDoctype', {}],
  ['<a><![CDATA[b', 'inCdata', { text: 'b' }],
  ['<a><![CDATA[b]]', 'inCdata', {}],
  ['<?xml ', 'inDeclaration', {}],
  ['<?xml version="1.0"?', 'inDeclaration', {}],
  ['<a>b', undefined, {}],
  ['<a><!-- b', undefined, { text: ' b' }],
  ['<a b="c', undefined, {}],
  ['<a bc', undefined, { name: 'bc' }],
  ['<?bc', undefined, { piTarget: 'bc' }],
])('after %j, the private state of saxes reads as %s', (xml, expected, fields) => {
  const internals = internalsOf(new SaxesParser().write(xml));
  expect(Object.keys(STATES).find((name) => STATES[name](internals.state))).toBe(expected);
  expect(internals).toMatchObject(fields);
});
