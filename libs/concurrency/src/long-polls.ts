import type { CallerKey } from './caller-key.js';
import type { CallerLimit } from './caller-limit.js';
import type { Shutdown } from './shutdown.js';

/** A client's wish to wait until there is something to list. */
export interface Wait {
  milliseconds: number;
  caller: CallerKey;
  /** Calls back when the client has gone. */
  onGone: (listener: () => void) => void;
}

/** Calls `wake` whenever there may be something new, until the returned function is called. */
export type Watch = (wake: () => void) => () => void;

/** Holds empty answers back until something arrives. A waiting poll has a timer and no database connection. */
export class LongPolls {
  /** How many polls have found nothing, and wait. */
  waiting = 0;
  private readonly releases = new Set<() => void>();

  constructor(
    private readonly limit: CallerLimit,
    private readonly shutdown: Shutdown,
  ) {
    shutdown.signal.addEventListener('abort', () => this.releases.forEach((release) => release()));
  }

  /** Looks until something is found, the time is up, the client has gone or the replica stops. */
  lookUntilFound<Item>(watch: Watch, wait: Wait | undefined, look: () => Promise<Item[]>): Promise<Item[]> {
    return wait && !this.shutdown.signal.aborted ? this.hold(watch, wait, look) : look();
  }

  private async hold<Item>(watch: Watch, wait: Wait, look: () => Promise<Item[]>): Promise<Item[]> {
    const signal = new ArrivalSignal();
    const release = (): void => signal.close();
    // The watch starts before the first look, so that nothing can arrive unseen between the two.
    const unwatch = watch(() => signal.raise());
    const timer = setTimeout(release, wait.milliseconds);
    this.releases.add(release);
    wait.onGone(release);
    try {
      const found = await look();
      return found.length > 0 ? found : await this.limit.run(wait.caller, () => this.lookAtEachArrival(signal, look));
    } finally {
      unwatch();
      clearTimeout(timer);
      this.releases.delete(release);
    }
  }

  private async lookAtEachArrival<Item>(signal: ArrivalSignal, look: () => Promise<Item[]>): Promise<Item[]> {
    this.waiting++;
    try {
      while (await signal.raised()) {
        const found = await look();
        if (found.length > 0) return found;
      }
      return [];
    } finally {
      this.waiting--;
    }
  }
}

/** Remembers an arrival that came while the poll was busy looking, so that it looks again. */
class ArrivalSignal {
  private pending = false;
  private closed = false;
  private listener?: () => void;

  raise(): void {
    this.pending = true;
    this.listener?.();
  }

  close(): void {
    this.closed = true;
    this.listener?.();
  }

  /** Waits until it is raised, and lowers it. False once it is closed. */
  async raised(): Promise<boolean> {
    if (!this.pending && !this.closed) await new Promise<void>((resolve) => (this.listener = resolve));
    this.pending = false;
    return !this.closed;
  }
}
