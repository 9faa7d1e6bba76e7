import { commonProblem, Problem } from '@waypost/problems';
import { DatabaseError } from 'pg';
import { QueryFailedError, QueryRunnerAlreadyReleasedError } from 'typeorm';

/** SQLSTATEs of a server that cannot serve: connection, read-only standby, resources, shutdown and I/O. */
const SERVER_STATE = /^(08|25006|25P03|53|57P|58)/;
/** SQLSTATEs of a statement that the server aborted: serialisation, deadlock, lock time-out and statement time-out. */
const ABORTED_STATE = /^(40001|40P01|55P03|57014)$/;
const NETWORK_CODE = /^(ECONN\w+|EPIPE|ETIMEDOUT|E(HOST|NET)UNREACH|ENOTFOUND|EAI_AGAIN)$/;
/** The driver gives its own errors no code. */
const DRIVER_MESSAGE = /^(Connection terminated|Query read timeout$|timeout expired$|Client .* is not queryable$)/;

function driverErrorOf(error: unknown): unknown {
  return error instanceof QueryFailedError ? error.driverError : error;
}

/** Whether the driver gave up waiting for the answer to a statement, which the server may still be working on. */
export function isUnanswered(error: unknown): boolean {
  const cause = driverErrorOf(error);
  return cause instanceof Error && cause.message === 'Query read timeout';
}

/** Whether the same statement may work later. Anything else is a bug, and must not be hidden behind a 503. */
export function isOutage(error: unknown): boolean {
  const cause = driverErrorOf(error);
  // PgBouncer ends a connection with this code, while PostgreSQL uses it for a malformed statement.
  if (cause instanceof DatabaseError && cause.code === '08P01') return cause.severity === 'FATAL';
  if (cause instanceof DatabaseError)
    return [SERVER_STATE, ABORTED_STATE].some((state) => state.test(cause.code ?? ''));
  if (!(cause instanceof Error)) return false;
  if (cause instanceof QueryRunnerAlreadyReleasedError || DRIVER_MESSAGE.test(cause.message)) return true;
  return 'code' in cause && NETWORK_CODE.test(String(cause.code));
}

/** For what `Database` throws: whether the fault lay with this statement, so that a smaller one may work at once. */
export function isFaultOfStatement(error: unknown): boolean {
  if (!(error instanceof Problem)) return true;
  return error.cause instanceof DatabaseError && ABORTED_STATE.test(error.cause.code ?? '');
}

/** Whether the statement gave up waiting for a lock, and so changed nothing. */
export function isLockTimeout(error: unknown): boolean {
  const cause = error instanceof Problem ? error.cause : error;
  return cause instanceof DatabaseError && cause.code === '55P03';
}

export function databaseUnavailable(cause: unknown): Problem {
  return commonProblem('DATABASE_UNAVAILABLE', undefined, { cause });
}
