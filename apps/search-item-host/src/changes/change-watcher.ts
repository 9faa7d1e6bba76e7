import { Injectable } from '@nestjs/common';
import { BackgroundLoops, type Watch } from '@waypost/concurrency';
import { ChangesRepository } from './changes.repository.js';

const LOOK_EVERY_MS = 100;

/** While anything waits for a change, asks for the last position. Notifications would not pass a connection pooler. */
@Injectable()
export class ChangeWatcher {
  private readonly watchers = new Set<() => void>();
  private head?: string;

  constructor(
    private readonly changes: ChangesRepository,
    loops: BackgroundLoops,
  ) {
    loops.add('watching for changes', LOOK_EVERY_MS, () => this.look());
  }

  readonly watch: Watch = (wake) => {
    this.watchers.add(wake);
    return () => this.watchers.delete(wake);
  };

  private async look(): Promise<void> {
    if (this.watchers.size === 0) return;
    const head = await this.changes.head();
    if (head !== this.head) for (const wake of this.watchers) wake();
    this.head = head;
  }
}
