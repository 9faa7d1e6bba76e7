import { problem } from '../problems.js';
import type { Place } from './cursor.js';
import type { Scope } from './scope.js';

const MOST_OPERATORS = 100;
const LONGEST_FUZZY_QUERY = 200;
/** OpenSearch expands a fuzzy word into similar words of every tenant, so its answer would tell something about those. */
const WITHOUT_FUZZY = 'AND|OR|NOT|PREFIX|PHRASE|PRECEDENCE|ESCAPE|WHITESPACE|NEAR';

/**
 * The caller's text goes only into `simple_query_string`, whose syntax cannot name a field. The order does not depend
 * on scores, since OpenSearch computes those from every tenant's documents, and anew for each page.
 */
export function searchQuery(scope: Scope, q?: string, after?: Place): object {
  const filter: object[] = scope === 'all' ? [] : [{ terms: { [`origin.${scope.field}`]: scope.values } }];
  if (q) {
    refuseIfCostly(q);
    const flags = scope === 'all' ? 'ALL' : WITHOUT_FUZZY;
    // Lenient, so that a word is no error for a field that holds numbers.
    filter.push({
      simple_query_string: { query: q, fields: ['data.*'], default_operator: 'and', lenient: true, flags },
    });
  }
  return {
    query: { bool: { filter } },
    sort: [{ 'origin.modified': 'desc' }, { 'origin.id': 'asc' }],
    search_after: after,
    track_total_hits: true,
  };
}

/** OpenSearch takes seconds to prepare deeply nested operators or a long fuzzy word, and its time-out does not end that. */
function refuseIfCostly(q: string): void {
  if ((q.match(/[+|(]/g)?.length ?? 0) > MOST_OPERATORS)
    throw problem('QUERY_TOO_COSTLY', `Query parameter q has more than ${MOST_OPERATORS} of the operators +, | and (.`);
  if (q.includes('~') && q.length > LONGEST_FUZZY_QUERY)
    throw problem(
      'QUERY_TOO_COSTLY',
      `Query parameter q has a ~, and so a limit of ${LONGEST_FUZZY_QUERY} characters.`,
    );
}
