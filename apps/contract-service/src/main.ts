import { BasicAuthModule } from '@waypost/auth';
import { DatabaseModule } from '@waypost/database';
import { serveApiGroups } from '@waypost/openapi';
import { jsonHttp, runService } from '@waypost/service';
import { ConsoleModule } from './console/console.module.js';
import { ContractEntity, StoredSchemaEntity, UploadEntity } from './contracts/contract.entities.js';
import { ContractsModule } from './contracts/contracts.module.js';
import { CurrentDeploymentEntity, DeploymentEntity } from './deployments/deployment.entities.js';
import { DeploymentsModule } from './deployments/deployments.module.js';
import { CreateContracts1798156800000 } from './migrations/1798156800000-create-contracts.js';
import { contractSettings } from './settings.js';
import { UpdatesModule } from './updates/updates.module.js';

const apiModules = [ContractsModule, DeploymentsModule, UpdatesModule];

await runService({
  name: 'contract-service',
  settings: contractSettings,
  modules: ({ datasource, messagecontract }) => [
    ...apiModules,
    ConsoleModule,
    BasicAuthModule.forRoot(messagecontract.users),
    DatabaseModule.forRoot(datasource, {
      entities: [UploadEntity, ContractEntity, StoredSchemaEntity, DeploymentEntity, CurrentDeploymentEntity],
      migrations: [CreateContracts1798156800000],
    }),
  ],
  http: jsonHttp,
  prepare: (app) =>
    serveApiGroups(app, [
      {
        name: 'contracts',
        title: 'Contract service',
        description:
          'Which deployed application reads or writes which message type, and which changes are provably safe.',
        version: '1',
        authentication: 'basic',
        modules: apiModules,
      },
    ]),
});
