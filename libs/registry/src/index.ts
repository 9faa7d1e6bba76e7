export { isSemanticVersion, orderedVersions, type Descriptor, type TypeVersion } from './descriptor.js';
export { blobsIn, isOfRegistry, treeIn, type Blobs, type Tree, type TreeFile } from './git-objects.js';
export { readImportFolders } from './import-folders.js';
export { fileAt, importsOf } from './local-files.js';
export { compareMessages, PARTS, type MessageSchema, type PartIncompatibility } from './message-schema.js';
export { RegistryCommit, SCHEMAS_AT_ONCE, type ReadVersion } from './registry-commit.js';
export { RegistryFault, type FaultReason, type Place } from './registry-fault.js';
export type { ReadingRules } from './schema-reader.js';
export { typeKeyOf } from './type-key.js';
