import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { BackgroundLoops } from '@waypost/concurrency';
import { ArrivalRepository } from '../messages/store/listing/arrival.repository.js';

const RECHECK_MS = 2000;
/** Arrivals within this time after a notification share the next one. */
const NOTIFY_PAUSE_MS = 20;

interface Watched {
  watchers: Set<() => void>;
  head?: string | null;
}

/**
 * Tells watchers on every replica that a mailbox may have something new. A notification is only a hint: it is sent
 * after the commit, since one inside it would make all commits queue for a single lock. What a crash or a dropped
 * connection swallows is noticed by comparing the mailboxes' last positions.
 */
@Injectable()
export class ArrivalNotifier {
  private readonly watched = new Map<string, Watched>();
  private readonly unnotified = new Set<string>();
  private readonly notifying: { wake: () => void };

  constructor(
    private readonly repository: ArrivalRepository,
    loops: BackgroundLoops,
  ) {
    this.notifying = loops.add('waking other replicas', 60_000, () => this.notifyReplicas());
    loops.add('checking for missed arrivals', RECHECK_MS, () => this.recheck());
    repository.listen((mailbox) => this.wake(mailbox));
  }

  /** Returns the function that ends the watch. */
  watch(mailbox: string, watcher: () => void): () => void {
    const entry = this.watched.get(mailbox) ?? { watchers: new Set() };
    this.watched.set(mailbox, entry);
    entry.watchers.add(watcher);
    return () => {
      entry.watchers.delete(watcher);
      if (entry.watchers.size === 0) this.watched.delete(mailbox);
    };
  }

  announce(mailbox: string): void {
    this.wake(mailbox);
    this.unnotified.add(mailbox);
    this.notifying.wake();
  }

  /** On this replica only. */
  wake(mailbox: string): void {
    for (const watcher of this.watched.get(mailbox)?.watchers ?? []) watcher();
  }

  private async notifyReplicas(): Promise<void> {
    if (this.unnotified.size === 0) return;
    const mailboxes = [...this.unnotified];
    this.unnotified.clear();
    await this.repository.notify(mailboxes);
    await sleep(NOTIFY_PAUSE_MS);
  }

  private async recheck(): Promise<void> {
    if (this.watched.size === 0) return;
    for (const { mailbox, head } of await this.repository.heads([...this.watched.keys()])) {
      const entry = this.watched.get(mailbox);
      if (!entry || entry.head === head) continue;
      entry.head = head;
      this.wake(mailbox);
    }
  }
}
