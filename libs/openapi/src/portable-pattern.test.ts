import { portablePattern } from './portable-pattern.js';

test.each([
  [/^\d{1,18}-\w+$/, '^[0-9]{1,18}-[A-Za-z0-9_]+$'],
  [/^[\w.-][^\da-f]\d$/, '^[A-Za-z0-9_.-][^0-9a-f][0-9]$'],
  [/^[^\0]+$/, '^[^\\x00]+$'],
  [/^\\d\[\d[\]\d]$/, '^\\\\d\\[[0-9][\\]0-9]$'],
])('%s is published as %s', (pattern, published) => {
  expect(portablePattern(pattern.source)).toBe(published);
});
