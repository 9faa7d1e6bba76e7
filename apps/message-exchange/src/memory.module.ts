import { Global, Module } from '@nestjs/common';
import { MemoryBudget, SETTINGS } from '@waypost/service';
import { Gauge } from 'prom-client';
import type { Settings } from './settings.js';

function budgetOf({ messageexchange }: Settings): MemoryBudget {
  const budget = new MemoryBudget(messageexchange.limits.memoryBudgetBytes);
  new Gauge({
    name: 'exchange_claimed_memory_bytes',
    help: 'How much of the memory budget uploads, downloads and long lists hold.',
    collect() {
      this.set(budget.used);
    },
  });
  return budget;
}

/** One budget for all that a slow client can make the replica hold. */
@Global()
@Module({ providers: [{ provide: MemoryBudget, useFactory: budgetOf, inject: [SETTINGS] }], exports: [MemoryBudget] })
export class MemoryModule {}
