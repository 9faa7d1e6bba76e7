import { Injectable } from '@nestjs/common';
import { CallerKey } from '@waypost/concurrency';
import { Problem } from '@waypost/problems';
import { log } from '@waypost/service';
import { Counter } from 'prom-client';
import { DeliveryRepository } from '../messages/store/delivery/delivery.repository.js';
import { DIRECTIONS, type Addressed, type Direction } from '../messages/store/tables/directions.js';
import type { Payload } from '../payloads/payload.js';
import { PayloadsService } from '../payloads/payloads.service.js';

const found = new Counter({
  name: 'exchange_damaged_payloads_total',
  help: 'Reads that found a payload to differ from its SHA-256.',
  labelNames: ['direction'],
});
for (const direction of DIRECTIONS) found.inc({ direction }, 0);

const isDamage = (error: unknown): boolean => error instanceof Problem && error.code === 'PAYLOAD_DAMAGED';

/** Remembers which payloads are damaged, so that later downloads are refused before their first byte, on every replica. */
@Injectable()
export class DamageCheck {
  constructor(
    private readonly store: DeliveryRepository,
    private readonly payloads: PayloadsService,
  ) {}

  /** Runs `read`, unless the payload was found damaged and still is. */
  async guard<Result>(
    direction: Direction,
    message: Payload & Addressed & { damaged: boolean | null },
    caller: CallerKey,
    read: () => Promise<Result>,
  ): Promise<Result> {
    const { bpId, messageId, key } = message;
    try {
      if (message.damaged) {
        await this.payloads.verify(message, caller);
        await this.store.markDamage(direction, message, false);
        log.info({ direction, bpId, messageId }, 'a damaged payload is whole again');
      }
      return await read();
    } catch (error) {
      if (!isDamage(error)) throw error;
      found.inc({ direction });
      log.error({ direction, bpId, messageId, key: key ?? undefined }, 'a payload is damaged');
      if (!message.damaged) await this.store.markDamage(direction, message, true);
      throw error;
    }
  }
}
