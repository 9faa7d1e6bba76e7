import { Module } from '@nestjs/common';
import { StartPageController } from '@waypost/console';
import { ContractsModule } from '../contracts/contracts.module.js';
import { DeploymentsModule } from '../deployments/deployments.module.js';
import { GateModule } from '../gate/gate.module.js';
import { HistoryModule } from '../history/history.module.js';
import { RegistryModule } from '../registry/registry.module.js';
import { UpdatesModule } from '../updates/updates.module.js';
import { CatalogueRepository } from './catalogue.repository.js';
import { ConsoleController } from './console.controller.js';
import { ConsoleService } from './console.service.js';
import { MessageTypeViews } from './message-type-views.js';
import { RecordsRepository } from './records.repository.js';

@Module({
  imports: [ContractsModule, DeploymentsModule, GateModule, HistoryModule, RegistryModule, UpdatesModule],
  controllers: [ConsoleController, StartPageController],
  providers: [ConsoleService, MessageTypeViews, CatalogueRepository, RecordsRepository],
})
export class ConsoleModule {}
