import { Injectable } from '@nestjs/common';
import { orNothing } from '@waypost/service';
import { Gauge } from 'prom-client';
import { IndexesService } from './indexes.service.js';

const MOST_COUNTED = 100_000;
const GAUGES = [
  ['search_index_unsent_changes', 'behind', `Changes that have not been sent to an index, up to ${MOST_COUNTED}.`],
  ['search_index_lag_seconds', 'lagSeconds', 'How long the oldest unsent change has waited.'],
  ['search_index_failed_documents', 'failed', 'Documents that could not be projected, or were refused.'],
] as const;

/** Measured at each scrape, and the same on every replica. They are missing while the database does not answer. */
@Injectable()
export class IndexMetrics {
  constructor(indexes: IndexesService) {
    for (const [name, field, help] of GAUGES) {
      new Gauge({
        name,
        help,
        labelNames: ['index', 'type', 'state'],
        async collect() {
          const statuses = (await orNothing(indexes.statuses(MOST_COUNTED))) ?? [];
          this.reset();
          for (const status of statuses)
            this.set({ index: status.name, type: status.type, state: status.state }, status[field]);
        },
      });
    }
  }
}
