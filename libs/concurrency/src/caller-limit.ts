import type { CallerKey } from './caller-key.js';

/** Refuses a caller that has too much under way on this replica. Unlike `FairSlots`, it lets nothing wait. */
export class CallerLimit {
  private readonly counts = new Map<CallerKey, number>();

  constructor(
    private readonly limit: number,
    private readonly refusal: (limit: number) => Error,
  ) {}

  async run<Result>(caller: CallerKey, task: () => Promise<Result>): Promise<Result> {
    const count = this.counts.get(caller) ?? 0;
    if (count >= this.limit) throw this.refusal(this.limit);
    this.counts.set(caller, count + 1);
    try {
      return await task();
    } finally {
      const left = (this.counts.get(caller) ?? 1) - 1;
      if (left > 0) this.counts.set(caller, left);
      else this.counts.delete(caller);
    }
  }
}
