import { Injectable } from '@nestjs/common';
import { Database } from '@waypost/database';
import { Relay, type RelayedEvent } from './relay.entity.js';

@Injectable()
export class RelayRepository {
  constructor(private readonly database: Database) {}

  async markConfigured(event: RelayedEvent): Promise<void> {
    await this.database.use((manager) =>
      manager.update(Relay, { event }, { configuredUntil: () => `now() + interval '24 hours'` }),
    );
  }
}
