import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Database, DatabaseSession, statement } from '@waypost/database';
import { BackgroundLoop } from '@waypost/service';

/** The inbound feed's name among the mailboxes. No partner's id is empty. */
export const FEED = '';

const CHANNEL = 'arrival';
const RECHECK_MS = 2000;

const NOTIFY = statement(`SELECT pg_notify('${CHANNEL}', mailbox) FROM json_array_elements_text($1) AS mailbox`);
const HEADS = statement<{ mailbox: string; head: string }>(`
  SELECT bp_id AS mailbox, last_position AS head FROM mailbox WHERE bp_id = ANY ($1)
  UNION ALL SELECT '${FEED}', last_position FROM feed WHERE id`);

interface Watched {
  watchers: Set<() => void>;
  head?: string;
}

/**
 * Tells watchers on every replica that a mailbox may have something new. A notification is only a hint: it is sent
 * after the commit, since one inside it would make all commits queue for a single lock. What a crash or a dropped
 * connection swallows is noticed by comparing the mailboxes' last positions.
 */
@Injectable()
export class Arrivals implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly watched = new Map<string, Watched>();
  private readonly untold = new Set<string>();
  private readonly telling = new BackgroundLoop('waking other replicas', 60_000, () => this.tellOthers());
  private readonly rechecking = new BackgroundLoop('checking for missed arrivals', RECHECK_MS, () => this.recheck());

  constructor(
    private readonly database: Database,
    session: DatabaseSession,
  ) {
    session.listen(CHANNEL, (mailbox) => this.wake(mailbox));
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
    this.untold.add(mailbox);
    this.telling.wake();
  }

  onApplicationBootstrap(): void {
    this.telling.start();
    this.rechecking.start();
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all([this.telling.stop(), this.rechecking.stop()]);
  }

  private wake(mailbox: string): void {
    for (const watcher of this.watched.get(mailbox)?.watchers ?? []) watcher();
  }

  private async tellOthers(): Promise<boolean> {
    if (this.untold.size === 0) return false;
    const mailboxes = JSON.stringify([...this.untold]);
    this.untold.clear();
    await this.database.run(NOTIFY, [mailboxes]);
    return false;
  }

  private async recheck(): Promise<boolean> {
    if (this.watched.size === 0) return false;
    for (const { mailbox, head } of await this.database.run(HEADS, [[...this.watched.keys()]])) {
      const entry = this.watched.get(mailbox);
      if (!entry || entry.head === head) continue;
      entry.head = head;
      this.wake(mailbox);
    }
    return false;
  }
}
