/** The rule for every name in a search item's data. */
export function isSnakeCase(name: string): boolean {
  return /^[a-z][a-z\d]*(_[a-z\d]+)*$/.test(name);
}
