import { Inject, Injectable } from '@nestjs/common';
import { BackgroundLoops, CallerKey } from '@waypost/concurrency';
import { Problem } from '@waypost/problems';
import { log, SETTINGS } from '@waypost/service';
import { inSpan, tracer, type Span } from '@waypost/tracing';
import { Counter, Gauge } from 'prom-client';
import { reportBacklog } from '../backlog-metrics.js';
import type { ScanVerdict } from '../messages/scan-status.js';
import { ScanRepository, type ScanClaim } from '../messages/store/delivery/scan.repository.js';
import { FEED } from '../messages/store/listing/arrival.repository.js';
import type { ChunkSink } from '../payloads/payload-store.js';
import { wholeOf } from '../payloads/payload.js';
import { PayloadsService } from '../payloads/payloads.service.js';
import type { Settings } from '../settings.js';
import { DamageCheck } from '../tracking/damage-check.js';
import { StatusChanges } from '../tracking/status-changes.js';
import { ArrivalNotifier } from '../waiting/arrival-notifier.js';
import { Clamd, ClamdUnreachable, verdictOf } from './clamd.js';

const SCAN = CallerKey.task('scan');
const MAX_FAILURES = 5;
/** A verdict that waits for its commit leaves its slot to the next scan, as long as no more than this many wait. */
const MAX_UNRECORDED = 512;
const HEARTBEAT_MS = 4000;
const OUTAGE_DELAY_MS = 5000;

const verdicts = new Counter({
  name: 'exchange_scan_verdicts_total',
  help: 'Verdicts of the malware scan.',
  labelNames: ['status'],
});
for (const status of ['NO_THREATS_FOUND', 'THREATS_FOUND', 'SCAN_FAILED']) verdicts.inc({ status }, 0);

const scanningEnabled = new Gauge({
  name: 'exchange_scanning_enabled',
  help: 'Whether this replica has malware scanning on.',
});

/** Scans pending messages, several at a time, on every replica that has scanning on. */
@Injectable()
export class Scanner {
  private readonly settings: Settings['messageexchange']['malwarescan'];
  private readonly clamd: Clamd;
  private readonly loop?: { wake: () => void };
  /** Payloads in the database have slots of their own, so that large files or a stalled store cannot hold them up. */
  private readonly slotsByStorage = [true, false].map((inline) => ({ inline, running: 0 }));
  private mustPingClamd = true;
  private unrecorded = 0;

  constructor(
    @Inject(SETTINGS) settings: Settings,
    private readonly scans: ScanRepository,
    private readonly payloads: PayloadsService,
    private readonly arrivals: ArrivalNotifier,
    private readonly changes: StatusChanges,
    private readonly damage: DamageCheck,
    loops: BackgroundLoops,
  ) {
    this.settings = settings.messageexchange.malwarescan;
    this.clamd = new Clamd(this.settings.clamd);
    reportBacklog('scan', 'Messages that wait for their malware scan', () => scans.backlog());
    scanningEnabled.set(Number(this.settings.enabled));
    if (!this.settings.enabled) return;
    this.loop = loops.add('the malware scan', 1000, () => this.startScans());
    arrivals.watch(FEED, () => this.wake());
  }

  wake(): void {
    this.loop?.wake();
  }

  private async startScans(): Promise<void> {
    if (this.unrecorded >= MAX_UNRECORDED) return;
    if (this.mustPingClamd) await this.clamd.ping();
    this.mustPingClamd = false;
    const { concurrency } = this.settings;
    for (const slots of this.slotsByStorage.filter(({ running }) => running < concurrency)) {
      for (const claim of await this.scans.claimDue(concurrency - slots.running, slots.inline)) {
        slots.running++;
        this.verdictOn(claim)
          .finally(() => {
            slots.running--;
            this.wake();
          })
          .then((verdict) => verdict && this.record(claim, verdict))
          .catch((error: unknown) =>
            log.warn({ err: error, messageId: claim.messageId }, 'a scan was not recorded and will be repeated'),
          );
      }
    }
  }

  /** Gives nothing if the scan is put off. */
  private async verdictOn(claim: ScanClaim): Promise<ScanVerdict | undefined> {
    try {
      return await inSpan(startScanSpan(claim), this.scan(claim));
    } catch (error) {
      this.mustPingClamd = true;
      log.warn({ err: error, messageId: claim.messageId }, 'a scan gave no verdict');
      // The pause varies, so that a file that crashes clamd does not take the same neighbours down each time.
      const delayMs = 500 * 2 ** claim.scanFailures * (1 + Math.random());
      if (isOutage(error)) await this.scans.postpone(claim, OUTAGE_DELAY_MS, claim.scanFailures);
      else if (claim.scanFailures + 1 < MAX_FAILURES) await this.scans.postpone(claim, delayMs, claim.scanFailures + 1);
      else return { status: 'SCAN_FAILED', failure: error instanceof Problem ? 'UNREADABLE' : 'NO_VERDICT' };
      return undefined;
    }
  }

  private async record(claim: ScanClaim, verdict: ScanVerdict): Promise<void> {
    this.unrecorded++;
    const moved = await this.scans.decide(claim, verdict).finally(() => this.unrecorded--);
    if (!moved) return;
    verdicts.inc({ status: verdict.status });
    this.changes.announce('inbound', moved);
    this.arrivals.announce(FEED);
  }

  /** While it runs, the claim is renewed and clamd is asked whether it is still there. */
  private async scan(claim: ScanClaim): Promise<ScanVerdict> {
    const giveUp = new AbortController();
    const limit = setTimeout(() => giveUp.abort(new Error('The scan took too long.')), this.settings.timeout);
    const heartbeat = setInterval(() => {
      this.scans.renew(claim).catch(() => undefined);
      this.clamd.ping().catch((error: unknown) => giveUp.abort(error));
    }, HEARTBEAT_MS);
    try {
      const read = (sink: ChunkSink): Promise<void> =>
        this.damage.guard('inbound', claim, SCAN, () => this.payloads.read(claim, wholeOf(claim), SCAN, sink));
      const reply = await this.clamd.scan(read, giveUp.signal);
      const verdict = verdictOf(reply);
      if (!verdict) throw new Error(`clamd answered: ${reply}`);
      if (verdict.status !== 'NO_THREATS_FOUND')
        log.warn({ messageId: claim.messageId, status: verdict.status, reply }, 'a message is blocked');
      return verdict;
    } catch (error) {
      throw giveUp.signal.aborted && !isOutage(error) ? giveUp.signal.reason : error;
    } finally {
      clearTimeout(limit);
      clearInterval(heartbeat);
    }
  }
}

function startScanSpan({ traceparent, messageId }: ScanClaim): Span | undefined {
  return tracer?.start({
    name: 'scan payload',
    kind: 'internal',
    parent: traceparent,
    attributes: { 'waypost.message.id': messageId },
  });
}

/** An outage of clamd, the store or the database does not count as one of a message's failed scans. */
function isOutage(error: unknown): boolean {
  return (
    error instanceof ClamdUnreachable ||
    (error instanceof Problem && !['PAYLOAD_MISSING', 'PAYLOAD_DAMAGED'].includes(error.code))
  );
}
