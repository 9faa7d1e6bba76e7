const WIDTH = 30;
const REDRAW_MS = 100;

/** A bar on standard error, if that is a terminal. */
export class Progress {
  private drawnAt = 0;

  constructor(
    private readonly total: number,
    private done = 0,
    private readonly whole = `${(total / 1e6).toFixed(1)} MB`,
  ) {}

  advance(amount: number): void {
    this.done += amount;
    if (!process.stderr.isTTY || Date.now() - this.drawnAt < REDRAW_MS) return;
    this.drawnAt = Date.now();
    const share = Math.min(Math.max(this.done / this.total, 0), 1);
    const bar = '#'.repeat(Math.round(share * WIDTH)).padEnd(WIDTH, '.');
    process.stderr.write(`\r[${bar}] ${Math.floor(share * 100)}% of ${this.whole}\x1b[K`);
  }

  end(): void {
    if (this.drawnAt > 0) process.stderr.write('\r\x1b[K');
  }
}

/** Who wants to see a transfer's progress gives one of these. */
export type NewProgress = (total: number, done?: number) => Progress;
export const newProgress: NewProgress = (total, done) => new Progress(total, done);
