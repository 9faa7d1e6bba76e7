import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { BackgroundLoop, Shutdown } from '@waypost/service';
import { ChangesRepository } from './changes.repository.js';

const LOOK_EVERY_MS = 100;

/** While anything waits for a change, asks for the last position. Notifications would not pass a connection pooler. */
@Injectable()
export class ChangeWatcher implements OnApplicationBootstrap, OnModuleDestroy {
  /** For each wait, the function that ends it and the last position that it knows. */
  private readonly waiting = new Map<() => void, string>();
  private readonly loop = new BackgroundLoop('watching for changes', LOOK_EVERY_MS, () => this.look());

  constructor(
    private readonly changes: ChangesRepository,
    private readonly shutdown: Shutdown,
  ) {
    shutdown.signal.addEventListener('abort', () => this.waiting.forEach((_, end) => end()));
  }

  /** Resolves when the last position is another than `head`, the time is up, `gone` is raised, or the replica stops. */
  async untilMoved(head: string, milliseconds: number, gone?: AbortSignal): Promise<void> {
    if (this.shutdown.signal.aborted || gone?.aborted) return;
    await new Promise<void>((resolve) => {
      const end = (): void => {
        clearTimeout(timer);
        gone?.removeEventListener('abort', end);
        this.waiting.delete(end);
        resolve();
      };
      const timer = setTimeout(end, milliseconds);
      gone?.addEventListener('abort', end);
      this.waiting.set(end, head);
    });
  }

  onApplicationBootstrap(): void {
    this.loop.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.loop.stop();
  }

  private async look(): Promise<boolean> {
    if (this.waiting.size === 0) return false;
    const head = await this.changes.head();
    for (const [end, known] of this.waiting) if (known !== head) end();
    return false;
  }
}
