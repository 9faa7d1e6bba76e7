import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { atStop, parseEvent } from '@waypost/testing';
import { z } from 'zod';
import { TOPICS } from './cluster.js';
import type { Ledger } from './ledger.js';

const body = z.object({ messageId: z.string(), status: z.string().default('') });

/** Reads the three topics as they fill, with kcat, a client that shares no code with ours. */
export function consumeEvents(broker: string, ledger: Ledger): void {
  for (const kind of ['inbound', 'outbound', 'status'] as const) {
    const flags = ['-C', '-J', '-u', '-q', '-E', '-o', 'beginning', '-X', 'fetch.wait.max.ms=50'];
    const kcat = spawn('kcat', ['-b', broker, '-t', TOPICS[kind], ...flags], {
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    atStop(() => kcat.kill('SIGKILL'));
    createInterface(kcat.stdout).on('line', (line) => {
      const event = parseEvent(line);
      const { messageId, status } = body.parse(event.body);
      if (kind === 'status') ledger.noteChange('statusEvents', messageId, status);
      else ledger.noteSeen('announced', messageId, kind, event.key ?? '');
    });
  }
}
