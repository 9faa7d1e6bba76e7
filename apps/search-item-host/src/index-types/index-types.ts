import { Inject, Injectable } from '@nestjs/common';
import { SETTINGS } from '@waypost/service';
import type { Settings } from '../settings.js';
import { RECEIVED_MESSAGE_TYPE, type IndexType } from './index-type.js';

@Injectable()
export class IndexTypes {
  private readonly highestFirst: IndexType[];

  constructor(@Inject(SETTINGS) { searchitem }: Settings) {
    const builtIn = { originType: RECEIVED_MESSAGE_TYPE, majorVersion: 1, minorVersion: 0 };
    this.highestFirst = [builtIn, ...searchitem.indexTypes].sort((one, other) => other.majorVersion - one.majorVersion);
  }

  /** Without a major version, the highest. */
  find(originType: string, majorVersion?: number): IndexType | undefined {
    return this.highestFirst.find(
      (type) => type.originType === originType && type.majorVersion === (majorVersion ?? type.majorVersion),
    );
  }
}
