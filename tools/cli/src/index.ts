export { Failure } from './failure.js';
export { PartnerClient } from './library/partner-client.js';
export type * from './library/partner-types.js';
