import { Injectable } from '@nestjs/common';
import { BackgroundLoops } from '@waypost/concurrency';
import { DeliveryRepository, identityOf } from '../messages/store/delivery/delivery.repository.js';
import { DIRECTIONS, perDirection, type Addressed, type Direction } from '../messages/store/tables/directions.js';

const CHECK_MS = 1000;

interface Running {
  message: Addressed;
  breakOff: () => void;
}

/** Breaks off the downloads of messages that are erased meanwhile, on whichever replica the erasure was. */
@Injectable()
export class RunningDownloads {
  private readonly running = perDirection(() => new Set<Running>());

  constructor(
    private readonly store: DeliveryRepository,
    loops: BackgroundLoops,
  ) {
    loops.add('checking downloads for erasures', CHECK_MS, () => this.check());
  }

  async during(direction: Direction, download: Running, send: () => Promise<void>): Promise<void> {
    this.running[direction].add(download);
    try {
      await send();
    } finally {
      this.running[direction].delete(download);
    }
  }

  private async check(): Promise<void> {
    for (const direction of DIRECTIONS.filter((some) => this.running[some].size > 0)) {
      const messages = [...this.running[direction]].map(({ message }) => message);
      const erased = new Set((await this.store.erasedAmong(direction, messages)).map(identityOf));
      for (const { message, breakOff } of this.running[direction]) if (erased.has(identityOf(message))) breakOff();
    }
  }
}
