import { Problem } from '@waypost/problems';

interface Waiting<Item, Result> {
  item: Item;
  resolve: (result: Result) => void;
  reject: (error: unknown) => void;
}

/** So many go ahead at once, so that the database works on them while the next requests are read. */
const WORTH_STARTING = 24;

export interface BatchLimits {
  maxItems: number;
  concurrency: number;
}

/**
 * Serves concurrent requests with one database statement. Nothing waits for a batch to fill: items pile up only
 * while earlier statements run. An item never joins a statement that has started, so it sees all that was committed
 * before it came.
 */
export class Batcher<Item, Result> {
  private readonly queue: Waiting<Item, Result>[] = [];
  private running = 0;
  private scheduled = false;

  /** `run` gives one result for each item, in their order. */
  constructor(
    private readonly run: (items: Item[]) => Promise<Result[]>,
    private readonly limits: BatchLimits,
  ) {}

  submit(item: Item): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.queue.push({ item, resolve, reject });
      if (this.queue.length >= WORTH_STARTING) this.start();
      this.schedule();
    });
  }

  /** Starts after the requests that have already arrived on other sockets were read. */
  private schedule(): void {
    if (this.scheduled || this.queue.length === 0 || this.running >= this.limits.concurrency) return;
    this.scheduled = true;
    setImmediate(() => {
      this.scheduled = false;
      this.start();
      this.schedule();
    });
  }

  private start(): void {
    if (this.queue.length === 0 || this.running >= this.limits.concurrency) return;
    this.running++;
    void this.settle(this.queue.splice(0, this.limits.maxItems)).then(() => {
      this.running--;
      this.schedule();
    });
  }

  /** Returns the outage that it met, if any. */
  private async settle(batch: Waiting<Item, Result>[]): Promise<Problem | undefined> {
    try {
      const results = await this.run(batch.map(({ item }) => item));
      results.forEach((result, index) => batch[index]?.resolve(result));
    } catch (error) {
      if (error instanceof Problem) {
        // The database is down. Those in the queue are told now, not one time-out after another.
        for (const { reject } of [...batch, ...this.queue.splice(0)]) reject(error);
        return error;
      } else if (batch.length === 1) {
        batch[0]?.reject(error);
      } else {
        // The statement was refused as a whole, and only the item at fault shall fail.
        for (const [index, waiting] of batch.entries()) {
          const outage = await this.settle([waiting]);
          if (!outage) continue;
          for (const { reject } of batch.slice(index + 1)) reject(outage);
          break;
        }
      }
    }
    return undefined;
  }
}
