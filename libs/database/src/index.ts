export { Database } from './database.js';
export { DatabaseModule } from './database.module.js';
export { DatabaseSession } from './database-session.js';
export { datasourceSettings } from './datasource-settings.js';
export { createIndexConcurrently } from './migrate.js';
export { isLockTimeout } from './outage.js';
export { declaredStatements, fromNow, readStatement, writeStatement, type Statement } from './statement.js';
