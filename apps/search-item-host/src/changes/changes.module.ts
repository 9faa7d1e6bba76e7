import { Module } from '@nestjs/common';
import { ObjectsModule } from '../objects/objects.module.js';
import { ChangeWatcher } from './change-watcher.js';
import { ChangesController } from './changes.controller.js';
import { ChangesRepository } from './changes.repository.js';
import { ChangesService } from './changes.service.js';

const shared = [ChangesRepository, ChangeWatcher];

@Module({
  imports: [ObjectsModule],
  controllers: [ChangesController],
  providers: [ChangesService, ...shared],
  exports: shared,
})
export class ChangesModule {}
