import { Problem } from '@waypost/problems';

/** Counts what each partner has under way on this replica, so that one cannot take it all. */
export class PartnerLimit {
  private readonly counts = new Map<string, number>();

  constructor(
    private readonly limit: number,
    private readonly code: string,
    private readonly what: string,
  ) {}

  enter(partner: string): void {
    const count = this.counts.get(partner) ?? 0;
    if (count >= this.limit) {
      const detail = `The limit of ${this.limit} ${this.what} at a time is reached.`;
      throw new Problem(429, this.code, detail, { headers: { 'retry-after': '1' } });
    }
    this.counts.set(partner, count + 1);
  }

  leave(partner: string): void {
    const count = this.counts.get(partner) ?? 0;
    if (count > 1) this.counts.set(partner, count - 1);
    else this.counts.delete(partner);
  }
}
