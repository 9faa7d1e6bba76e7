import { Module, type DynamicModule } from '@nestjs/common';
import { BasicAuthModule } from '@waypost/auth';
import { DatabaseModule } from '@waypost/database';
import { JsonTrafficModule } from '@waypost/service';
import { ConsoleModule } from './console/console.module.js';
import { ContractEntity, StoredSchemaEntity, UploadEntity } from './contracts/contract.entities.js';
import { ContractsModule } from './contracts/contracts.module.js';
import { CurrentDeploymentEntity, DeploymentEntity } from './deployments/deployment.entities.js';
import { DeploymentsModule } from './deployments/deployments.module.js';
import { GateModule } from './gate/gate.module.js';
import { WaiverEntity } from './gate/waiver.entity.js';
import { HistoryEntity } from './history/history.entity.js';
import { HistoryModule } from './history/history.module.js';
import { CreateContracts1798156800000 } from './migrations/1798156800000-create-contracts.js';
import { AddHistory1798243200000 } from './migrations/1798243200000-add-history.js';
import { AddKeysAndReservations1798243200001 } from './migrations/1798243200001-add-keys-and-reservations.js';
import { IndexIncompleteContracts1798243200002 } from './migrations/1798243200002-index-incomplete-contracts.js';
import { FollowRollouts1798502400000 } from './migrations/1798502400000-follow-rollouts.js';
import { IndexRetiredVersions1798502400001 } from './migrations/1798502400001-index-retired-versions.js';
import type { Settings } from './settings.js';
import { UpdatesModule } from './updates/updates.module.js';

export const API_MODULES = [ContractsModule, DeploymentsModule, GateModule, UpdatesModule, HistoryModule];

/** Contracts and deployments are what pipelines report. The gate, the updates and the console draw conclusions. */
@Module({ imports: [...API_MODULES, ConsoleModule, JsonTrafficModule] })
export class AppModule {
  static forRoot({ datasource, messagecontract }: Settings): DynamicModule {
    const database = DatabaseModule.forRoot(datasource, {
      entities: [
        UploadEntity,
        ContractEntity,
        StoredSchemaEntity,
        DeploymentEntity,
        CurrentDeploymentEntity,
        WaiverEntity,
        HistoryEntity,
      ],
      migrations: [
        CreateContracts1798156800000,
        AddHistory1798243200000,
        AddKeysAndReservations1798243200001,
        IndexIncompleteContracts1798243200002,
        FollowRollouts1798502400000,
        IndexRetiredVersions1798502400001,
      ],
    });
    return { module: AppModule, imports: [database, BasicAuthModule.forRoot(messagecontract.users)] };
  }
}
