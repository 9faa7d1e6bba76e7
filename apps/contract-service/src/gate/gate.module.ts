import { Module } from '@nestjs/common';
import { ContractsModule } from '../contracts/contracts.module.js';
import { DeploymentsModule } from '../deployments/deployments.module.js';
import { GateController } from './gate.controller.js';
import { GateService } from './gate.service.js';
import { LandscapeRepository } from './landscape.repository.js';
import { SituationRepository } from './situation.repository.js';
import { WaiversController } from './waivers.controller.js';
import { WaiversRepository } from './waivers.repository.js';

@Module({
  imports: [ContractsModule, DeploymentsModule],
  controllers: [GateController, WaiversController],
  providers: [GateService, SituationRepository, WaiversRepository, LandscapeRepository],
  exports: [LandscapeRepository, SituationRepository, GateService],
})
export class GateModule {}
