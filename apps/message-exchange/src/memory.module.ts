import { Global, Module } from '@nestjs/common';
import { MemoryBudget } from '@waypost/concurrency';
import { SETTINGS } from '@waypost/service';
import { Gauge } from 'prom-client';
import type { Settings } from './settings.js';

const USUAL_BYTES = 384_000_000;
/** A partner's third of the budget then holds the largest DOCTYPE, tag and open names together. */
const BYTES_PER_TOKEN_CHARACTER = 30;

function budgetOf({ messageexchange }: Settings): MemoryBudget {
  const { memoryBudgetBytes, maxXmlTokenSize } = messageexchange.limits;
  const usual = Math.max(USUAL_BYTES, BYTES_PER_TOKEN_CHARACTER * maxXmlTokenSize);
  const budget = new MemoryBudget(memoryBudgetBytes ?? usual);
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
