import { matchesOf, publishedPatterns } from './published-patterns.js';

describe.each(publishedPatterns())('the published pattern %s', (pattern) => {
  test('means the same without the Unicode flag, as Swagger UI reads it', () => {
    expect(matchesOf(pattern, '')).toEqual(matchesOf(pattern, 'u'));
  });

  test('is anchored, since some clients search for a pattern and others match the whole text', () => {
    expect(matchesOf(pattern, '')).toEqual(matchesOf(`^(?:${pattern})$`, ''));
    expect(pattern).toMatch(/^\^.*\$$/);
  });

  test('has no escape that Java or Python reads otherwise', () => {
    expect((pattern.match(/\\(x[\da-f]{2}|.)/gi) ?? []).filter((escape) => /^\\\w$/.test(escape))).toEqual([]);
  });
});
