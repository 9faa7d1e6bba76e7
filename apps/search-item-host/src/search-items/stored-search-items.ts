import type { ServerResponse } from 'node:http';
import { Injectable } from '@nestjs/common';
import { callerOf } from '@waypost/auth';
import {
  SearchItemsException,
  UnknownIndexTypeException,
  UnsupportedIndexMajorVersionException,
  type SearchItemRequest,
  type SearchItemsProvider,
} from '@waypost/search-item-api';
import type { SearchItemContainer } from '@waypost/search-item-model';
import { JsonTraffic, log } from '@waypost/service';
import { Counter } from 'prom-client';
import type { IndexType } from '../index-types/index-type.js';
import { IndexTypes } from '../index-types/index-types.js';
import { Projector, type Project } from '../index-types/projector.js';
import { ObjectsRepository, originOf } from '../objects/objects.repository.js';

const failures = new Counter({
  name: 'search_projection_failures_total',
  help: 'Objects that could not be projected.',
  labelNames: ['type'],
});

/** Projects a stored version when it is asked for, so that a new index version needs no rewrite. */
@Injectable()
export class StoredSearchItems implements SearchItemsProvider {
  constructor(
    private readonly indexTypes: IndexTypes,
    private readonly objects: ObjectsRepository,
    private readonly projector: Projector,
    private readonly traffic: JsonTraffic,
  ) {}

  async findSearchItem(request: SearchItemRequest): Promise<SearchItemContainer | undefined> {
    const { indexType, indexMajorVersion } = request;
    const type = this.indexTypes.find(indexType, indexMajorVersion);
    if (!type) {
      if (indexMajorVersion === undefined || !this.indexTypes.find(indexType))
        throw new UnknownIndexTypeException(indexType);
      throw new UnsupportedIndexMajorVersionException(indexType, indexMajorVersion);
    }
    return this.projector.inTurn(indexType, (project) => this.lookUp(request, type, project));
  }

  beforeSending(response: ServerResponse, bytes: number): void {
    this.traffic.holdAnswer(response, callerOf(response.req).key, bytes);
  }

  private async lookUp(
    { indexType, originId, originVersion }: SearchItemRequest,
    type: IndexType,
    project: Project,
  ): Promise<SearchItemContainer | undefined> {
    const stored = await this.objects.find({ originType: indexType, originId }, originVersion);
    if (!stored) return undefined;

    const { version, object } = stored;
    const projected = await project(type.fields, object);
    if ('fault' in projected) {
      failures.inc({ type: indexType });
      log.warn({ indexType, originId, version, fault: projected.fault }, 'an object cannot be projected');
      throw new SearchItemsException(
        422,
        'PROJECTION_FAILED',
        `The object cannot be projected to ${indexType} ${type.majorVersion}: ${projected.fault}.`,
      );
    }
    return {
      indexMajorVersion: type.majorVersion,
      indexMinorVersion: type.minorVersion,
      searchItem: {
        origin: originOf(originId, stored),
        data: JSON.parse(projected.data) as object,
      },
    };
  }
}
