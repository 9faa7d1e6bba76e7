import { commonProblem } from '@waypost/problems';
import { CallerKey } from './caller-key.js';
import { Rotation } from './rotation.js';

interface Waiting {
  caller: CallerKey;
  admit: () => void;
}

interface Limits {
  /** The most slots that one caller holds. */
  each?: number;
  /** A task that has waited for so long is refused. */
  longestWaitMs?: number;
  /** What it is refused with, if not the 503 problem of a busy replica. */
  refusal?: () => Error;
}

/** Runs a fixed number of tasks at a time. The callers of the others take turns. With one slot, it is a mutex. */
export class FairSlots {
  private readonly rotation = new Rotation<Waiting>();
  private readonly held = new Map<CallerKey, number>();

  constructor(
    private free: number,
    private readonly limits: Limits = {},
  ) {}

  /** How many tasks wait, of one caller or of all. */
  waiting(caller?: CallerKey): number {
    return caller === undefined ? this.rotation.size : this.rotation.countOf(caller);
  }

  async run<Result>(caller: CallerKey, task: () => Promise<Result>): Promise<Result> {
    await this.acquire(caller);
    try {
      return await task();
    } finally {
      this.release(caller);
    }
  }

  /** For a slot that is held beyond one task. Call `release` once for it. */
  async acquire(caller: CallerKey): Promise<void> {
    if (this.hasRoomFor(caller)) this.change(caller, 1);
    else await this.turnOf(caller);
  }

  release(caller: CallerKey): void {
    this.change(caller, -1);
    const next = this.rotation.take((waiting) => this.hasRoomFor(waiting.caller));
    if (next) this.change(next.caller, 1);
    next?.admit();
  }

  private turnOf(caller: CallerKey): Promise<void> {
    const { longestWaitMs, refusal = () => commonProblem('REPLICA_BUSY') } = this.limits;
    return new Promise((resolve, reject) => {
      const giveUp = (): void => {
        this.rotation.remove(caller, waiting);
        reject(refusal());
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

  private hasRoomFor(caller: CallerKey): boolean {
    return this.free > 0 && (this.held.get(caller) ?? 0) < (this.limits.each ?? Infinity);
  }

  private change(caller: CallerKey, slots: number): void {
    const held = (this.held.get(caller) ?? 0) + slots;
    if (held > 0) this.held.set(caller, held);
    else this.held.delete(caller);
    this.free -= slots;
  }
}
