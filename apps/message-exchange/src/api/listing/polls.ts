import type { ServerResponse } from 'node:http';
import { Inject, Injectable } from '@nestjs/common';
import { CallerKey, type Wait } from '@waypost/concurrency';
import { grantWait } from '@waypost/http';
import { SETTINGS } from '@waypost/service';
import type { Settings } from '../../settings.js';

/** Caps what a poll asks for. */
@Injectable()
export class Polls {
  private readonly limits: Settings['messageexchange']['limits'];

  constructor(@Inject(SETTINGS) settings: Settings) {
    this.limits = settings.messageexchange.limits;
  }

  size(wanted: number): number {
    return Math.min(wanted, this.limits.maxPollSize);
  }

  wait(prefer: string | undefined, caller: CallerKey, response: ServerResponse): Wait | undefined {
    return grantWait(prefer, this.limits.maxWait, caller, response);
  }
}
