import type { ServerResponse } from 'node:http';
import { Controller, Get, Res } from '@nestjs/common';
import { sendText } from '@waypost/http';
import { unavailable } from '@waypost/problems';
import { register } from 'prom-client';
import { Shutdown } from './shutdown.js';

/** What a service cannot work without. */
export abstract class Readiness {
  /** Throws a 503 problem while it is down. */
  abstract check(): Promise<void>;
}

@Controller()
export class HealthController {
  constructor(
    private readonly readiness: Readiness,
    private readonly shutdown: Shutdown,
  ) {}

  @Get('health/live')
  live(): { status: string } {
    return { status: 'UP' };
  }

  @Get('health/ready')
  async ready(): Promise<{ status: string }> {
    if (this.shutdown.signal.aborted) throw unavailable('SHUTTING_DOWN', 'This replica is stopping.');
    await this.readiness.check();
    return { status: 'UP' };
  }

  @Get('metrics')
  async metrics(@Res() response: ServerResponse): Promise<void> {
    sendText(response, register.contentType, await register.metrics());
  }
}
