/**
 * Merges the first `$1` entries after the position `$2` of each type in the array `types`. `firstOf` gives the query for
 * one type, from its condition and its order.
 *
 * With an equality on the type, the planner may read all types by position and filter. A row comparison rules that out.
 */
export function mergedByType(types: string, firstOf: (condition: string, order: string) => string): string {
  const first = firstOf('(message_type, position) > (wanted, $2) AND message_type <= wanted', 'message_type, position');
  return `SELECT found.* FROM unnest(${types}::text[]) wanted, LATERAL (${first}) found ORDER BY position LIMIT $1`;
}
