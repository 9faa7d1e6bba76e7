import { Rotation } from './rotation.js';

/** Runs a fixed number of tasks at a time. The callers of the others take turns. */
export class FairSlots {
  private readonly rotation = new Rotation<() => void>();

  constructor(private free: number) {}

  /** How many tasks wait, of one caller or of all. */
  waiting(caller?: string): number {
    return caller === undefined ? this.rotation.size : this.rotation.countOf(caller);
  }

  async run<Result>(caller: string, task: () => Promise<Result>): Promise<Result> {
    if (this.free > 0) this.free--;
    else await new Promise<void>((resolve) => this.rotation.add(caller, resolve));
    try {
      return await task();
    } finally {
      const next = this.rotation.take();
      if (next) next();
      else this.free++;
    }
  }
}
