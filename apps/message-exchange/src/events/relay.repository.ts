import { Injectable } from '@nestjs/common';
import { Database } from '@waypost/database';
import { Relay, type RelayedEvent } from './relay.entity.js';

@Injectable()
export class RelayRepository {
  constructor(private readonly database: Database) {}

  async setConfigured(event: RelayedEvent, configured: boolean): Promise<void> {
    await this.database.use((manager) => manager.update(Relay, { event }, { configured }));
  }

  isConfigured(event: RelayedEvent): Promise<boolean> {
    return this.database.use((manager) => manager.existsBy(Relay, { event, configured: true }));
  }
}
