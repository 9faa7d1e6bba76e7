import { log } from '@waypost/service';
import { Counter } from 'prom-client';
import type { UpdateInput } from './update.requests.js';
import type { Evaluation } from './updates.service.js';

const failClosed = new Counter({
  name: 'contract_fail_closed_total',
  help: 'Queries for updates that were answered with nothing because nothing could be proved.',
  labelNames: ['reason'],
});

/** One log line for each query. It holds names and counts, and nothing from a schema. */
export function summarise(
  input: UpdateInput,
  { reason, commit, deployedContracts, candidates }: Evaluation,
  requestId?: string,
): void {
  if (reason) failClosed.inc({ reason });
  const compatible = candidates.filter(({ safe }) => safe).length;
  const unreadable = candidates.filter(({ problem }) => problem).length;
  const mode = input.appName === undefined ? 'global' : 'app-specific';
  const counts = { deployedContracts, candidates: candidates.length, compatible, unreadable };
  log.info(
    { requestId, mode, ...input, ...counts, commit, reason: reason ?? whyEmpty(counts) },
    'dependency update query',
  );
}

function whyEmpty({
  candidates,
  compatible,
  unreadable,
}: Record<'candidates' | 'compatible' | 'unreadable', number>): string | undefined {
  if (compatible > 0) return undefined;
  if (candidates === 0) return 'NO_NEWER_VERSION';
  return unreadable === candidates ? 'UNREADABLE_SCHEMA' : 'INCOMPATIBLE';
}
