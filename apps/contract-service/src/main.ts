import type { ApiGroup } from '@waypost/openapi';
import { jsonHttp, runService } from '@waypost/service';
import { examplesFor } from './api-examples.js';
import { API_MODULES, AppModule } from './app.module.js';
import { CONTRACT_PROBLEMS, type Code } from './problems.js';
import { contractSettings } from './settings.js';

const api: Omit<ApiGroup<Code>, 'examples'> = {
  name: 'contracts',
  title: 'Contract service',
  description: 'Which deployed application reads or writes which message type, and which changes are provably safe.',
  version: '1',
  authentication: 'basic',
  modules: API_MODULES,
  problems: ['INVALID_REQUEST', 'UNAUTHORIZED', 'FORBIDDEN', 'SHARE_EXCEEDED', 'REPLICA_BUSY', 'DATABASE_UNAVAILABLE'],
};

await runService({
  name: 'contract-service',
  settings: contractSettings,
  problems: CONTRACT_PROBLEMS,
  module: AppModule,
  apiGroups: (settings) => [{ ...api, examples: examplesFor(settings) }],
  http: jsonHttp,
});
