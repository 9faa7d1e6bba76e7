import { Module } from '@nestjs/common';
import { RegistryModule } from '../registry/registry.module.js';
import { ContractsController } from './contracts.controller.js';
import { ContractsRepository } from './contracts.repository.js';
import { ContractsService } from './contracts.service.js';
import { StoredSchemas } from './stored-schemas.js';

@Module({
  imports: [RegistryModule],
  controllers: [ContractsController],
  providers: [ContractsService, ContractsRepository, StoredSchemas],
  exports: [StoredSchemas],
})
export class ContractsModule {}
