export { Readiness } from './health.controller.js';
export { jsonHttp, JsonTrafficModule } from './json-http.js';
export { log, logReliably } from './log.js';
export { orNothing } from './or-nothing.js';
export { requestIdOf, traceparentOf } from './request-identity.js';
export { GuardedBy, Public } from './route-access.js';
export { runService } from './run-service.js';
export { jsonLimitSettings, limitSettings, serviceSettings, SETTINGS } from './service-settings.js';
export { JsonTraffic } from './json-traffic.js';
