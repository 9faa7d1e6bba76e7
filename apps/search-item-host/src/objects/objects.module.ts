import { Module } from '@nestjs/common';
import { IndexTypes } from '../index-types/index-types.js';
import { Projector } from '../index-types/projector.js';
import { ObjectsController } from './objects.controller.js';
import { ObjectsRepository } from './objects.repository.js';
import { ObjectsService } from './objects.service.js';
import { VersionsRepository } from './versions.repository.js';

const shared = [IndexTypes, Projector, ObjectsRepository, VersionsRepository];

@Module({ controllers: [ObjectsController], providers: [ObjectsService, ...shared], exports: shared })
export class ObjectsModule {}
