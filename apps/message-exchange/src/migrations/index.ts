import { CreateMailboxes1798156800000 } from './1798156800000-create-mailboxes.js';
import { AddFeedGaps1798243200000 } from './1798243200000-add-feed-gaps.js';
import { AddTracking1798329600000 } from './1798329600000-add-tracking.js';
import { IndexTracking1798329600001 } from './1798329600001-index-tracking.js';
import { IndexFilterCombinations1798416000000 } from './1798416000000-index-filter-combinations.js';
import { AddFileNamesAndAvroEvents1798502400000 } from './1798502400000-add-file-names-and-avro-events.js';
import { IndexAvroEvents1798502400001 } from './1798502400001-index-avro-events.js';
import { AddNamesAndTablesByStatus1798675200000 } from './1798675200000-add-names-and-tables-by-status.js';
import { FillTablesByStatus1798675200001 } from './1798675200001-fill-tables-by-status.js';
import { AddActorsAndPartnerDetails1798761600000 } from './1798761600000-add-actors-and-partner-details.js';
import { AddCopiesAndResumableUploads1798848000000 } from './1798848000000-add-copies-and-resumable-uploads.js';
import { DropIndexesOnStatus1798934400000 } from './1798934400000-drop-indexes-on-status.js';
import { AddScanFailures1799020800000 } from './1799020800000-add-scan-failures.js';

export const MIGRATIONS = [
  CreateMailboxes1798156800000,
  AddFeedGaps1798243200000,
  AddTracking1798329600000,
  IndexTracking1798329600001,
  IndexFilterCombinations1798416000000,
  AddFileNamesAndAvroEvents1798502400000,
  IndexAvroEvents1798502400001,
  AddNamesAndTablesByStatus1798675200000,
  FillTablesByStatus1798675200001,
  AddActorsAndPartnerDetails1798761600000,
  AddCopiesAndResumableUploads1798848000000,
  DropIndexesOnStatus1798934400000,
  AddScanFailures1799020800000,
];
