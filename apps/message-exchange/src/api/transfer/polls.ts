import type { ServerResponse } from 'node:http';
import { Inject, Injectable } from '@nestjs/common';
import { grantWait } from '@waypost/http';
import { SETTINGS } from '@waypost/service';
import type { Wait } from '../../waiting/waiting-polls.js';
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

  wait(prefer: string | undefined, client: string, response: ServerResponse): Wait | undefined {
    const milliseconds = grantWait(prefer, this.limits.maxWait, response);
    if (milliseconds === 0) return undefined;
    return {
      milliseconds,
      client,
      onGone: (listener) => (response.destroyed ? listener() : response.once('close', listener)),
    };
  }
}
