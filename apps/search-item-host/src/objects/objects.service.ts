import { Inject, Injectable } from '@nestjs/common';
import { invalidRequest } from '@waypost/problems';
import { SETTINGS } from '@waypost/service';
import type { z } from 'zod';
import { RECEIVED_MESSAGE_TYPE } from '../index-types/index-type.js';
import { IndexTypes } from '../index-types/index-types.js';
import { HOST_PROBLEMS, problem } from '../problems.js';
import type { Settings } from '../settings.js';
import type { BulkEntry } from './object-bodies.js';
import type { Refusal } from './object-state.js';
import type { ObjectWrite, Version } from './object.entities.js';
import type { bulkResults, idPage, ObjectInput } from './object.requests.js';
import { ObjectsRepository } from './objects.repository.js';
import { VersionsRepository } from './versions.repository.js';

@Injectable()
export class ObjectsService {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly indexTypes: IndexTypes,
    private readonly objects: ObjectsRepository,
    private readonly versions: VersionsRepository,
  ) {}

  async write({ type, id }: ObjectInput<'write'>, version: Version): Promise<void> {
    const [refusal] = await this.add(type, [{ id, ...version }]);
    if (refusal) throw problem(refusal);
  }

  async writeMany({ type }: ObjectInput<'writeMany'>, entries: BulkEntry[]): Promise<z.output<typeof bulkResults>> {
    const valid = entries.flatMap((entry) => ('fault' in entry ? [] : entry));
    const refusals = await this.add(type, valid);
    const results = entries.map(({ id, ...entry }) => {
      if ('fault' in entry) return { id, status: 400, code: entry.fault.code, detail: entry.fault.message };
      const code = refusals.shift();
      return { id, status: code ? HOST_PROBLEMS[code][0] : 201, code };
    });
    return { results };
  }

  async remove({ type, id, purge, final }: ObjectInput<'remove'>): Promise<void> {
    const key = { originType: this.indexTypes.known(type), originId: id };
    if (final && !purge) throw invalidRequest('Query parameter final needs purge=true.');
    if (purge) await this.objects.purge(key, final ? this.settings.searchitem.changes.deletionRetention : undefined);
    else await this.objects.markDeleted(key);
  }

  async list({ type, after = '', size }: ObjectInput<'list'>): Promise<z.output<typeof idPage>> {
    const limit = Math.min(size, this.settings.searchitem.maxPageSize);
    const ids = await this.objects.listIds(this.indexTypes.known(type), after, limit + 1);
    return { ids: ids.slice(0, limit), next: ids.length > limit ? ids[limit - 1] : undefined };
  }

  private add(type: string, writes: ObjectWrite[]): Promise<(Refusal | undefined)[]> {
    if (type === RECEIVED_MESSAGE_TYPE)
      throw problem('READ_ONLY_TYPE', `Objects of the type ${type} come from events only.`);
    const { fixedOwner } = this.settings.searchitem;
    return this.versions.add(this.indexTypes.known(type), writes, { restores: true, fixedOwner });
  }
}
