const ASCII_CLASSES: Record<string, string> = { '\\d': '0-9', '\\w': 'A-Za-z0-9_' };

/**
 * Rewrites a JavaScript pattern for the clients that check it in another language. In Python, `\d` and `\w` match the
 * digits and letters of every script, and Java refuses `\0`. What has no such rewriting, as `\s` and `\p{…}`, belongs
 * in a schema's `refine`, which is not published.
 */
export function portablePattern(pattern: string): string {
  let inClass = false;
  return pattern.replace(/\\.|[[\]]/g, (token) => {
    if (token === '[' || token === ']') inClass = token === '[';
    const members = ASCII_CLASSES[token];
    if (members) return inClass ? members : `[${members}]`;
    return token === '\\0' ? '\\x00' : token;
  });
}
