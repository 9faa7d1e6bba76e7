import { Module } from '@nestjs/common';
import { ContractsModule } from '../contracts/contracts.module.js';
import { DeploymentCheckService } from './deployment-check.service.js';
import { DeploymentsController } from './deployments.controller.js';
import { DeploymentsRepository } from './deployments.repository.js';
import { LandscapeRepository } from './landscape.repository.js';

@Module({
  imports: [ContractsModule],
  controllers: [DeploymentsController],
  providers: [DeploymentCheckService, DeploymentsRepository, LandscapeRepository],
  exports: [DeploymentsRepository, LandscapeRepository],
})
export class DeploymentsModule {}
