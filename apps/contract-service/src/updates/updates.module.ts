import { Module } from '@nestjs/common';
import { ContractsModule } from '../contracts/contracts.module.js';
import { GateModule } from '../gate/gate.module.js';
import { RegistryModule } from '../registry/registry.module.js';
import { DeployedTypes } from './deployed-types.js';
import { PresetsController } from './presets.controller.js';
import { UpdatesController } from './updates.controller.js';
import { UpdatesService } from './updates.service.js';
import { VersionStatusController } from './version-status.controller.js';
import { VersionStatusService } from './version-status.service.js';
import { WaysOutController } from './ways-out.controller.js';
import { WaysOutService } from './ways-out.service.js';

@Module({
  imports: [ContractsModule, GateModule, RegistryModule],
  controllers: [UpdatesController, PresetsController, VersionStatusController, WaysOutController],
  providers: [DeployedTypes, UpdatesService, VersionStatusService, WaysOutService],
  exports: [UpdatesService, WaysOutService],
})
export class UpdatesModule {}
