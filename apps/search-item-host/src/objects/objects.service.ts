import { Inject, Injectable } from '@nestjs/common';
import { SETTINGS } from '@waypost/service';
import type { z } from 'zod';
import { RECEIVED_MESSAGE_TYPE } from '../index-types/index-type.js';
import { IndexTypes } from '../index-types/index-types.js';
import { problem } from '../problems.js';
import type { Settings } from '../settings.js';
import type { Version } from './object.entities.js';
import type { idPage, ObjectInput } from './object.requests.js';
import { ObjectsRepository } from './objects.repository.js';

@Injectable()
export class ObjectsService {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly indexTypes: IndexTypes,
    private readonly objects: ObjectsRepository,
  ) {}

  async write({ type, id }: ObjectInput<'write'>, version: Version): Promise<void> {
    if (type === RECEIVED_MESSAGE_TYPE)
      throw problem('READ_ONLY_TYPE', `Objects of the type ${type} come from events only.`);
    const key = { originType: this.indexTypes.known(type), originId: id };
    if ((await this.objects.add(key, version, { restores: true })) !== 'conflict') return;
    throw problem('VERSION_CONFLICT');
  }

  remove({ type, id, purge }: ObjectInput<'remove'>): Promise<void> {
    const key = { originType: this.indexTypes.known(type), originId: id };
    return purge ? this.objects.purge(key) : this.objects.markDeleted(key);
  }

  async list({ type, after = '', size }: ObjectInput<'list'>): Promise<z.output<typeof idPage>> {
    const limit = Math.min(size, this.settings.searchitem.maxPageSize);
    const ids = await this.objects.listIds(this.indexTypes.known(type), after, limit + 1);
    return { ids: ids.slice(0, limit), next: ids.length > limit ? ids[limit - 1] : undefined };
  }
}
