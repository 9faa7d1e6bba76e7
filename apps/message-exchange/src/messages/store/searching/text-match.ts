/** A letter's other cases, where they are one character too. The first stands for all of them. */
function casesOf(letter: string): string[] {
  const cases = [letter.toUpperCase().toLowerCase(), letter.toLowerCase(), letter.toUpperCase(), letter];
  return [...new Set(cases.filter((other) => Array.from(other).length === 1))];
}

/**
 * The SQL condition that a message `m` has the text in its reference or its file name, or at the start of its id.
 * PostgreSQL's `lower` knows only the letters of the database's locale, so the text's own letters are folded instead.
 */
export function matchesText(text: string, bind: (value: unknown) => string): string {
  const letters = Array.from(text.normalize(), casesOf);
  const folds = new Map(letters.flatMap(([first = '', ...others]) => others.map((other) => [other, first] as const)));
  const [from, to] = [bind([...folds.keys()].join('')), bind([...folds.values()].join(''))];
  const wanted = bind(letters.map(([first]) => first).join(''));
  // macOS names a file with ä as a and two dots, which `normalize` joins.
  const holds = (column: string): string => `strpos(translate(normalize(m.${column}), ${from}, ${to}), ${wanted}) > 0`;
  return `(${holds('partner_external_reference')} OR ${holds('file_name')} OR starts_with(m.message_id::text, ${wanted}))`;
}
