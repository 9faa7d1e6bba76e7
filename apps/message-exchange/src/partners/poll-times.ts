import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { BackgroundLoops } from '@waypost/concurrency';
import { PartnerRepository } from './partner.repository.js';

const FLUSH_MS = 5000;
const REWRITE_MS = 30_000;

/** Remembers when partners poll, and writes each one's time at most every half minute, so that a poll writes nothing. */
@Injectable()
export class PollTimes implements OnModuleDestroy {
  private readonly unwritten = new Map<string, number>();
  private readonly lastWritten = new Map<string, number>();

  constructor(
    private readonly store: PartnerRepository,
    loops: BackgroundLoops,
  ) {
    loops.add('recording the times of polls', FLUSH_MS, () => this.flush());
  }

  note(bpId: string): void {
    this.unwritten.set(bpId, Date.now());
  }

  hasUnwritten(bpId: string): boolean {
    return this.unwritten.has(bpId);
  }

  async onModuleDestroy(): Promise<void> {
    this.lastWritten.clear();
    await this.flush().catch(() => false);
  }

  private async flush(): Promise<void> {
    const now = Date.now();
    for (const [bpId, at] of this.lastWritten) if (now - at >= REWRITE_MS) this.lastWritten.delete(bpId);
    const due = [...this.unwritten].filter(([bpId]) => !this.lastWritten.has(bpId));
    if (due.length > 0) await this.store.recordPolls(due.map(([bpId, at]) => ({ bpId, at: new Date(at) })));
    for (const [bpId, at] of due) {
      this.lastWritten.set(bpId, now);
      if (this.unwritten.get(bpId) === at) this.unwritten.delete(bpId);
    }
  }
}
