import { Injectable } from '@nestjs/common';
import { BackgroundLoops } from '@waypost/concurrency';
import { DatabaseSession } from '@waypost/database';
import { documentOf } from '@waypost/http';
import { logReliably } from '@waypost/service';
import { auditEntry } from './audit-document.js';
import { AuditRepository } from './audit.repository.js';

const TASK = 'logging audit entries';
const PAUSE_MS = 1000;
const BATCH = 500;

/**
 * Copies each audit entry to the log, at least once and whatever the log's level. A restore of the database loses the
 * latest entries, and the log is the record from which they are applied again.
 */
@Injectable()
export class AuditLog {
  constructor(
    private readonly entries: AuditRepository,
    session: DatabaseSession,
    loops: BackgroundLoops,
  ) {
    loops.add(TASK, PAUSE_MS, async () => (await session.leads(TASK)) && this.copySome());
  }

  private async copySome(): Promise<boolean> {
    const entries = await this.entries.unlogged(BATCH);
    if (entries.length === 0) return false;
    await logReliably(
      'audit',
      entries.map((entry) => ({ entry: documentOf(auditEntry, entry) })),
    );
    await this.entries.markLogged(entries);
    return entries.length === BATCH;
  }
}
