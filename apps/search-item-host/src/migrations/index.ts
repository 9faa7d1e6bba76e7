import { CreateObjects1798156800000 } from './1798156800000-create-objects.js';
import { AddChanges1798588800000 } from './1798588800000-add-changes.js';
import { ListStoredObjects1798588800001 } from './1798588800001-list-stored-objects.js';
import { AddSearchIndexes1798588800002 } from './1798588800002-add-search-indexes.js';
import { AddIndexMetadata1798675200000 } from './1798675200000-add-index-metadata.js';

export const MIGRATIONS = [
  CreateObjects1798156800000,
  AddChanges1798588800000,
  ListStoredObjects1798588800001,
  AddSearchIndexes1798588800002,
  AddIndexMetadata1798675200000,
];
