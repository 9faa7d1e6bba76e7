import { CallerKey } from './caller-key.js';
import { FairSlots } from './fair-slots.js';

interface Waiting<Item, Result> {
  item: Item;
  queuedAt: number;
  resolve: (result: Result) => void;
  reject: (error: unknown) => void;
}

/** A queue of this length starts without waiting for the event loop's turn, so that the database works meanwhile. */
const EARLY_START_LENGTH = 24;

interface BatchLimits {
  maxItems: number;
  concurrency: number;
  /** After a failure, an item that has waited for this long is failed instead of tried. */
  maxWaitMs: number;
  /** Whether an error may be due to one item, so that the others can succeed without it. */
  isFaultOfItem: (error: unknown) => boolean;
}

/**
 * Serves concurrent requests with one database statement. Nothing waits for a batch to fill: items pile up only
 * while earlier statements run. An item never joins a statement that has started, so it sees all that was committed
 * before it came.
 */
export class Batcher<Item, Result> {
  private queue: Waiting<Item, Result>[] = [];
  private running = 0;
  private scheduled = false;

  /** `run` gives one result for each item, in their order. */
  constructor(
    private readonly run: (items: Item[]) => Promise<Result[]>,
    private readonly limits: BatchLimits,
  ) {}

  submit(item: Item): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.queue.push({ item, queuedAt: performance.now(), resolve, reject });
      if (this.queue.length >= EARLY_START_LENGTH) this.start();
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

  private async settle(batch: Waiting<Item, Result>[]): Promise<void> {
    try {
      const results = await this.run(batch.map(({ item }) => item));
      results.forEach((result, index) => batch[index]?.resolve(result));
    } catch (error) {
      const { isFaultOfItem } = this.limits;
      if (batch.length > 1 && isFaultOfItem(error)) return this.settleEach(batch, error);
      const cutOff = isFaultOfItem(error) ? -Infinity : performance.now() - this.limits.maxWaitMs;
      for (const { reject } of [...batch, ...this.queue.filter(({ queuedAt }) => queuedAt <= cutOff)]) reject(error);
      this.queue = this.queue.filter(({ queuedAt }) => queuedAt > cutOff);
    }
  }

  /**
   * Tries each item alone, so that only the one that is refused or slow fails. Two go at a time: one slow item then holds
   * up no other, and many do not take every connection.
   */
  private async settleEach(batch: Waiting<Item, Result>[], error: unknown): Promise<void> {
    const [slots, deadline] = [new FairSlots(2), performance.now() + this.limits.maxWaitMs];
    const settleAlone = async (waiting: Waiting<Item, Result>): Promise<void> =>
      performance.now() > deadline ? waiting.reject(error) : this.settle([waiting]);
    await Promise.all(batch.map((waiting) => slots.run(CallerKey.task('retry'), () => settleAlone(waiting))));
  }
}
