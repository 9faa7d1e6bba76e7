import type { CloudEvent } from '@waypost/kafka';
import type { Backlog } from '../backlog-metrics.js';
import type { RelayedEvent } from './relay.entity.js';

/** Events that were committed with their messages, and wait for the broker. */
export interface Outbox {
  readonly event: RelayedEvent;
  /** The oldest, in order, and how to record that the broker has them. */
  take(limit: number): Promise<{ events: CloudEvent[]; acknowledge: () => Promise<unknown> }>;
  backlog(): Promise<Backlog | undefined>;
}
