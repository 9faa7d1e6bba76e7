export { BearerAuthModule } from './bearer/bearer-auth.module.js';
export { bearerSettings } from './bearer/bearer-settings.js';
export { RequirePartnerRole, RequireToken, RequireUserRole } from './bearer/bearer.guard.js';
export { Caller, callerOf } from './bearer/caller.js';
