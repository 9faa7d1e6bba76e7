import { ApiProblemCodes } from '@waypost/openapi';
import { COMMON_PROBLEMS, problemsOf, TOKEN_PROBLEMS, type Catalogue } from '@waypost/problems';

/** The codes of a look-up. Most are those of the library, which has no catalogue, since other applications host it too. */
export const LOOK_UP_PROBLEMS = {
  UNKNOWN_INDEX_TYPE: [400, 'The type is not a known index type.'],
  INVALID_INDEX_MAJOR_VERSION: [400, 'The index_major_version is empty, no integer, or given with origin_version.'],
  SEARCH_ITEM_NOT_FOUND: [404, 'There is no item for this origin_id, or none at this origin_version.'],
  UNSUPPORTED_INDEX_MAJOR_VERSION: [422, 'The index type has no such major version.'],
  PROJECTION_FAILED: [422, 'The object cannot be projected to this index version.'],
  SEARCH_ITEM_MISMATCH: [500, 'The provider gave something other than what was asked for.'],
  TOO_MANY_PROJECTIONS: [503, 'Too many look-ups wait for a projection.'],
  PROJECTOR_UNAVAILABLE: [503, 'The process of the projection could not be started, or was ended from outside.'],
} satisfies Catalogue;

export const HOST_PROBLEMS = {
  ...COMMON_PROBLEMS,
  ...TOKEN_PROBLEMS,
  ...LOOK_UP_PROBLEMS,
  READ_ONLY_TYPE: [400, 'Objects of this type come from events only.'],
  UNKNOWN_POSITION: [400, 'This feed has not given out that position, or has lost it. Start again without one.'],
  POSITION_EXPIRED: [400, 'Deletions after that position are no longer kept. Start again without one.'],
  INDEXING_OFF: [404, 'This host keeps no index, since searchitem.opensearch.url is not set.'],
  TOO_MANY_WAITING_POLLS: [429, 'The caller has too many waiting polls on this replica.'],
  VERSION_CONFLICT: [409, 'The object already has this version, with other content.'],
  OWNER_CONFLICT: [409, "The version's tenant or bp_id is not that of the object."],
  OBJECT_PURGED: [410, 'The object was purged with final=true, and its id takes no writes.'],
  QUERY_TOO_COSTLY: [400, 'The query has too many parts, or takes too long.'],
  NOT_SEARCHABLE: [422, "The type's index is not the host's own, or its mapping does not allow an exact filter."],
  SEARCH_UNAVAILABLE: [503, 'OpenSearch is not available, or the type has no index yet.'],
} satisfies Catalogue;

export type Code = keyof typeof HOST_PROBLEMS;
export const problem = problemsOf(HOST_PROBLEMS);
export const ApiProblems: (...codes: Code[]) => MethodDecorator = ApiProblemCodes;
