import { InputLimits } from '@waypost/http';
import type { ApiGroup } from '@waypost/openapi';
import { jsonHttp, runService } from '@waypost/service';
import { examplesFor } from './api-examples.js';
import { AppModule } from './app.module.js';
import { ChangesModule } from './changes/changes.module.js';
import { IndexingModule } from './indexing/indexing.module.js';
import { ObjectsModule } from './objects/objects.module.js';
import { HOST_PROBLEMS, type Code } from './problems.js';
import { describeSearchItems } from './search-items/hosted-search-items.js';
import { LONGEST_CURSOR } from './searching/cursor.js';
import { SearchingModule } from './searching/searching.module.js';
import { hostSettings } from './settings.js';

const api: Omit<ApiGroup<Code>, 'examples'> = {
  name: 'search-items',
  title: 'Search item host',
  description:
    'Owning applications store business objects. Index writers follow their changes and fetch their search representation, and others search among them.',
  version: '1',
  authentication: 'bearer',
  modules: [ObjectsModule, ChangesModule, IndexingModule, SearchingModule],
  problems: [
    'INVALID_REQUEST',
    'UNKNOWN_INDEX_TYPE',
    'UNAUTHORIZED',
    'FORBIDDEN',
    'SHARE_EXCEEDED',
    'REPLICA_BUSY',
    'DATABASE_UNAVAILABLE',
    'ISSUER_UNAVAILABLE',
  ],
  complete: describeSearchItems,
};

await runService({
  name: 'search-item-host',
  settings: hostSettings,
  problems: HOST_PROBLEMS,
  module: AppModule,
  apiGroups: (settings) => [{ ...api, examples: () => examplesFor(settings) }],
  http: (settings) => {
    const { maxValueBytes } = settings.limits;
    const longerValues = new Map([['after', Math.max(maxValueBytes, LONGEST_CURSOR)]]);
    return { ...jsonHttp(settings), inputLimits: new InputLimits(maxValueBytes, longerValues) };
  },
});
