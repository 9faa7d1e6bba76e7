export { serveApiGroups, type ApiGroup, type Reader } from './api-groups.js';
export type { Examples } from './examples.js';
export { ApiJson, ApiJsonBody, ApiProblemCodes, PROBLEM_CODES } from './api-responses.js';
