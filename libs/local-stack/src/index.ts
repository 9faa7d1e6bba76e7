export { atStop, scratchFolder, stopAll } from './clean-up.js';
export { eventually } from './eventually.js';
export { LaunchError } from './launch-error.js';
export { freePort } from './ports.js';
export { createDatabase, startPostgres, type LocalPostgres } from './postgres.js';
export { findProgram, Program } from './program.js';
export { LocalService, WORKSPACE } from './service.js';
