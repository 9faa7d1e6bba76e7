import { Module } from '@nestjs/common';
import { RegistryModule } from '../registry/registry.module.js';
import { ContractCompletion } from './contract-completion.js';
import { ContractListRepository } from './contract-list.repository.js';
import { ContractsController } from './contracts.controller.js';
import { ContractsRepository } from './contracts.repository.js';
import { ContractsService } from './contracts.service.js';
import { IncompleteContractsRepository } from './incomplete-contracts.repository.js';
import { StoredSchemas } from './stored-schemas.js';

@Module({
  imports: [RegistryModule],
  controllers: [ContractsController],
  providers: [
    ContractsService,
    ContractsRepository,
    ContractListRepository,
    StoredSchemas,
    ContractCompletion,
    IncompleteContractsRepository,
  ],
  exports: [StoredSchemas],
})
export class ContractsModule {}
