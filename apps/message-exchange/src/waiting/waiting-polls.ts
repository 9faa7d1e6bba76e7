import { Inject, Injectable } from '@nestjs/common';
import { CallerLimit, LongPolls, Shutdown, type Wait } from '@waypost/concurrency';
import { SETTINGS } from '@waypost/service';
import { Gauge } from 'prom-client';
import { tooMany } from '../problems.js';
import type { Settings } from '../settings.js';
import { ArrivalNotifier } from './arrival-notifier.js';

/** Holds a poll's empty answer back until its mailbox, or its feed, gets something. */
@Injectable()
export class WaitingPolls {
  private readonly polls: LongPolls;

  constructor(
    @Inject(SETTINGS) { messageexchange }: Settings,
    private readonly arrivals: ArrivalNotifier,
    shutdown: Shutdown,
  ) {
    const limit = new CallerLimit(
      messageexchange.limits.maxWaitingPollsPerPartner,
      tooMany('TOO_MANY_WAITING_POLLS', 'waiting polls'),
    );
    const polls = (this.polls = new LongPolls(limit, shutdown));
    new Gauge({
      name: 'exchange_waiting_polls',
      help: 'Polls that are waiting for a message.',
      collect() {
        this.set(polls.waiting);
      },
    });
  }

  lookUntilFound<Item>(mailbox: string, wait: Wait | undefined, look: () => Promise<Item[]>): Promise<Item[]> {
    return this.polls.lookUntilFound((wake) => this.arrivals.watch(mailbox, wake), wait, look);
  }
}
