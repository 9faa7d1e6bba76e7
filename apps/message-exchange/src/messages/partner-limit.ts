import { problem, type Code } from '../problems.js';

/** Counts what each partner has under way on this replica, so that one cannot take it all. */
export class PartnerLimit {
  private readonly counts = new Map<string, number>();

  constructor(
    private readonly limit: number,
    private readonly code: Code,
    private readonly what: string,
  ) {}

  enter(partner: string): void {
    const count = this.counts.get(partner) ?? 0;
    if (count >= this.limit) throw problem(this.code, `The limit of ${this.limit} ${this.what} at a time is reached.`);
    this.counts.set(partner, count + 1);
  }

  leave(partner: string): void {
    const count = this.counts.get(partner) ?? 0;
    if (count > 1) this.counts.set(partner, count - 1);
    else this.counts.delete(partner);
  }
}
