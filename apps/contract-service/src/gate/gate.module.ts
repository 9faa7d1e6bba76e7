import { Module } from '@nestjs/common';
import { ContractsModule } from '../contracts/contracts.module.js';
import { GateController } from './gate.controller.js';
import { GateService } from './gate.service.js';
import { LandscapeRepository } from './landscape.repository.js';
import { SituationRepository } from './situation.repository.js';

@Module({
  imports: [ContractsModule],
  controllers: [GateController],
  providers: [GateService, SituationRepository, LandscapeRepository],
  exports: [LandscapeRepository, GateService],
})
export class GateModule {}
