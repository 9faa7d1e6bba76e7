import { once } from 'node:events';
import type { LoggerService } from '@nestjs/common';

import { destination, pino, stdTimeFunctions, type Logger } from 'pino';

const MAX_UNWRITTEN_BYTES = 16_000_000;

const output = destination({ sync: false, maxLength: MAX_UNWRITTEN_BYTES });

export const log: Logger = pino(
  {
    base: undefined,
    timestamp: stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    serializers: { err: describeError },
  },
  output,
);

/** Logs at every level, and resolves once the operating system has the lines. It rejects if there was no room for one. */
export async function logReliably(message: string, entries: object[]): Promise<void> {
  const dropped: unknown[] = [];
  const note = (line: unknown): number => dropped.push(line);
  const whateverTheLevel = log.child({}, { level: 'info' });
  output.on('drop', note);
  for (const entry of entries) whateverTheLevel.info(entry, message);
  output.off('drop', note);
  if (dropped.length > 0) throw new Error('Nothing reads the log.');
  await once(output, 'drain');
}

/** Takes only what is safe: drivers hang query parameters and request settings on their errors. */
function describeError(error: unknown): unknown {
  if (!(error instanceof Error)) return typeof error === 'string' ? error : undefined;
  const { name, message, stack, cause } = error;
  return { name, message, code: 'code' in error ? error.code : undefined, stack, cause: describeError(cause) };
}

/** Nest's own messages. Those about modules and routes are of interest only when debugging. */
export class NestLog implements LoggerService {
  /** Until then, an error ends the process, which says why in a single line. */
  started = false;

  log(entry: unknown): void {
    write('debug', entry);
  }

  warn(entry: unknown): void {
    write('warn', entry);
  }

  error(entry: unknown): void {
    write(this.started ? 'error' : 'debug', entry);
  }
}

function write(level: 'debug' | 'warn' | 'error', entry: unknown): void {
  if (entry instanceof Error) log[level]({ err: entry }, entry.message);
  else log[level](entry);
}
