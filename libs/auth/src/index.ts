export { BearerAuthModule } from './bearer/bearer-auth.module.js';
export { bearerSettings } from './bearer/bearer-settings.js';
export {
  RequirePartnerRole,
  RequireToken,
  RequireUserRole,
  requireUserRole,
  type Permission,
} from './bearer/bearer.guard.js';
export { Caller, callerOf } from './bearer/caller.js';
export { claimPointer, type ClaimPath } from './bearer/claim-pointer.js';
export { BasicAuthModule } from './basic/basic-auth.module.js';
export { RequireAccess, Username } from './basic/basic.guard.js';
export { userSettings } from './basic/users.js';
