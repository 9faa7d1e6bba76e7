import { Controller, Get, Header } from '@nestjs/common';
import { Shutdown } from '@waypost/concurrency';
import { commonProblem } from '@waypost/problems';
import { register } from 'prom-client';
import { Public } from './route-access.js';

/** What a service cannot work without. */
export abstract class Readiness {
  /** Throws a 503 problem while it is down. */
  abstract check(): Promise<void>;
}

@Controller()
@Public()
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
    if (this.shutdown.signal.aborted) throw commonProblem('SHUTTING_DOWN');
    await this.readiness.check();
    return { status: 'UP' };
  }

  @Get('metrics')
  @Header('content-type', register.contentType)
  metrics(): Promise<string> {
    return register.metrics();
  }
}
