import { commonProblem, type Problem } from '@waypost/problems';
import { CallerKey } from './caller-key.js';
import { Rotation } from './rotation.js';

const LONGEST_WAIT_MS = 10_000;
/** A request that waits holds its connection's buffers, which no claim covers. */
const MAX_WAITING = 1000;
const MAX_WAITING_OF_ONE = 250;

/** Memory that one request holds. */
export interface Claim {
  /** Throws a 429 or 503 problem if it cannot grow. It never waits, since two that wait for each other would both starve. */
  resize(bytes: number): void;
  release(): void;
}

interface Waiting {
  caller: CallerKey;
  bytes: number;
  admit: () => void;
}

/**
 * Shares the memory that requests hold for as long as a client takes. A caller gets more only while it holds at most half
 * as much as would stay free. So one caller gets a third, several get equal parts, and there is room for a newcomer.
 */
export class MemoryBudget {
  private readonly held = new Map<CallerKey, number>();
  private readonly waiting = new Rotation<Waiting>();
  private free: number;

  constructor(private readonly total: number) {
    this.free = total;
  }

  get used(): number {
    return this.total - this.free;
  }

  /** A claim on nothing yet. */
  open(caller: CallerKey): Claim {
    return this.claimOn(caller, 0);
  }

  private claimOn(caller: CallerKey, bytes: number): Claim {
    const resize = (wanted: number): void => {
      const more = wanted - bytes;
      if (more > 0 && !this.allows(caller, more)) throw this.refusalOf(caller);
      bytes = wanted;
      this.change(caller, more);
      if (more < 0) this.admitWaiting();
    };
    return { resize, release: () => resize(0) };
  }

  /** Waits for its turn for some seconds, and then throws a 429 or 503 problem. */
  async claim(caller: CallerKey, bytes: number): Promise<Claim> {
    if (this.waiting.countOf(caller) === 0 && this.allows(caller, bytes)) this.change(caller, bytes);
    else await this.turnOf(caller, bytes);
    return this.claimOn(caller, bytes);
  }

  private turnOf(caller: CallerKey, bytes: number): Promise<void> {
    if (this.waiting.size >= MAX_WAITING || this.waiting.countOf(caller) >= MAX_WAITING_OF_ONE)
      throw this.refusalOf(caller);
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        this.waiting.remove(caller, waiting);
        reject(this.refusalOf(caller));
        this.admitWaiting();
      }, LONGEST_WAIT_MS);
      const admit = (): void => {
        clearTimeout(timer);
        resolve();
      };
      const waiting = { caller, bytes, admit };
      this.waiting.add(caller, waiting);
    });
  }

  private admitWaiting(): void {
    while (this.waiting.size > 0) {
      const next = this.waiting.take(({ caller, bytes }) => this.allows(caller, bytes));
      if (!next) return;
      this.change(next.caller, next.bytes);
      next.admit();
    }
  }

  private allows(caller: CallerKey, bytes: number): boolean {
    return 2 * (this.held.get(caller) ?? 0) <= this.free - bytes;
  }

  private change(caller: CallerKey, bytes: number): void {
    const held = (this.held.get(caller) ?? 0) + bytes;
    if (held > 0) this.held.set(caller, held);
    else this.held.delete(caller);
    this.free -= bytes;
  }

  private refusalOf(caller: CallerKey): Problem {
    return commonProblem(this.held.has(caller) ? 'SHARE_EXCEEDED' : 'REPLICA_BUSY');
  }
}
