export { findIncompatibilities } from './compatibility/find-incompatibilities.js';
export type { Incompatibility, IncompatibilityType } from './compatibility/incompatibility.js';
export { findMessageType, MessageTypeError } from './find-message-type.js';
export { readSchemas } from './read-schemas.js';
export { SchemaError } from './schema-error.js';
export { DEFAULT_LIMITS, type ImportResolver, type SchemaFile, type SchemaLimits } from './schema-file.js';
export type { NamedSchema, RecordSchema, Schema, SchemaSet } from './schema.js';
export { deserializeSchema } from './stored-form/deserialize-schema.js';
export { serializeSchema } from './stored-form/serialize-schema.js';
