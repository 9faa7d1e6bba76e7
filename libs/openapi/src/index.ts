export { serveApiGroups, type ApiGroup } from './api-groups.js';
export { ApiJson, ApiJsonBody, ApiProblems } from './api-responses.js';
