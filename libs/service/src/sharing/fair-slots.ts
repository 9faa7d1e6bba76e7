import { commonProblem } from '@waypost/problems';
import { Rotation } from './rotation.js';

interface Waiting {
  caller: string;
  admit: () => void;
}

interface Limits {
  /** The most slots that one caller holds. */
  each?: number;
  /** A task that has waited for so long is refused with a 503 problem. */
  longestWaitMs?: number;
}

/** Runs a fixed number of tasks at a time. The callers of the others take turns. */
export class FairSlots {
  private readonly rotation = new Rotation<Waiting>();
  private readonly held = new Map<string, number>();

  constructor(
    private free: number,
    private readonly limits: Limits = {},
  ) {}

  /** How many tasks wait, of one caller or of all. */
  waiting(caller?: string): number {
    return caller === undefined ? this.rotation.size : this.rotation.countOf(caller);
  }

  async run<Result>(caller: string, task: () => Promise<Result>): Promise<Result> {
    if (this.hasRoomFor(caller)) this.change(caller, 1);
    else await this.turnOf(caller);
    try {
      return await task();
    } finally {
      this.change(caller, -1);
      const next = this.rotation.take((waiting) => this.hasRoomFor(waiting.caller));
      if (next) this.change(next.caller, 1);
      next?.admit();
    }
  }

  private turnOf(caller: string): Promise<void> {
    const { longestWaitMs } = this.limits;
    return new Promise((resolve, reject) => {
      const giveUp = (): void => {
        this.rotation.remove(caller, waiting);
        reject(commonProblem('REPLICA_BUSY'));
      };
      const timer = longestWaitMs && setTimeout(giveUp, longestWaitMs);
      const admit = (): void => {
        clearTimeout(timer);
        resolve();
      };
      const waiting = { caller, admit };
      this.rotation.add(caller, waiting);
    });
  }

  private hasRoomFor(caller: string): boolean {
    return this.free > 0 && (this.held.get(caller) ?? 0) < (this.limits.each ?? Infinity);
  }

  private change(caller: string, slots: number): void {
    const held = (this.held.get(caller) ?? 0) + slots;
    if (held > 0) this.held.set(caller, held);
    else this.held.delete(caller);
    this.free -= slots;
  }
}
