import type { LoggerService } from '@nestjs/common';
import { SettingsError } from '@waypost/settings';
import { destination, pino, stdTimeFunctions, type Logger } from 'pino';

const MAX_UNWRITTEN_BYTES = 16_000_000;

export const log: Logger = pino(
  {
    base: undefined,
    timestamp: stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    serializers: { err: describeError },
  },
  destination({ sync: false, maxLength: MAX_UNWRITTEN_BYTES }),
);

/** Takes only what is safe: drivers hang query parameters and request settings on their errors. */
function describeError(error: unknown): unknown {
  if (!(error instanceof Error)) return typeof error === 'string' ? error : undefined;
  const { name, message, stack, cause } = error;
  return { name, message, code: 'code' in error ? error.code : undefined, stack, cause: describeError(cause) };
}

function write(level: 'debug' | 'warn' | 'error', entry: unknown): void {
  // Whoever starts the service reports this one, in a single line.
  if (entry instanceof SettingsError) return;
  if (entry instanceof Error) log[level]({ err: entry }, entry.message);
  else log[level](entry);
}

/** Nest's own messages about modules and routes are of interest only when debugging. */
export const nestLogger: LoggerService = {
  log: (entry: unknown) => write('debug', entry),
  warn: (entry: unknown) => write('warn', entry),
  error: (entry: unknown) => write('error', entry),
};
