import { Inject, Injectable } from '@nestjs/common';
import { messageReceived } from '@waypost/kafka';
import { SETTINGS } from '@waypost/service';
import { problem } from '../problems.js';
import type { Settings } from '../settings.js';
import { RECEIVED_MESSAGE_TYPE, type IndexType } from './index-type.js';
import { snakeCaseOf } from './snake-case-of.js';

const KEYWORDS = Object.keys(messageReceived.shape).map(snakeCaseOf);

const BUILT_IN: IndexType = {
  originType: RECEIVED_MESSAGE_TYPE,
  majorVersion: 1,
  minorVersion: 0,
  mappingFile: {
    mappings: {
      // Another producer's extra fields are kept, but they cannot change the mapping or be refused by it.
      dynamic: false,
      properties: {
        data: {
          properties: {
            ...Object.fromEntries(KEYWORDS.map((name) => [name, { type: 'keyword', ignore_above: 8191 }])),
            size: { type: 'long' },
            received_at: { type: 'date' },
          },
        },
      },
    },
  },
};

@Injectable()
export class IndexTypes {
  /** The defaults first, and then the highest. */
  readonly all: readonly IndexType[];

  constructor(@Inject(SETTINGS) { searchitem }: Settings) {
    this.all = [BUILT_IN, ...searchitem.indexTypes].sort(
      (one, other) => Number(other.default ?? 0) - Number(one.default ?? 0) || other.majorVersion - one.majorVersion,
    );
  }

  /** Without a major version, the default, or else the highest. */
  find(originType: string, majorVersion?: number): IndexType | undefined {
    return this.all.find(
      (type) => type.originType === originType && type.majorVersion === (majorVersion ?? type.majorVersion),
    );
  }

  /** Gives the name back, or throws a 400 problem. */
  known(type: string, place = 'Path'): string {
    if (this.find(type)) return type;
    throw problem('UNKNOWN_INDEX_TYPE', `${place} parameter type names ${type}, which is not a known index type.`);
  }
}
