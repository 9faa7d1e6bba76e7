import { Column, Entity, PrimaryColumn } from 'typeorm';

export type RelayedEvent = 'received' | 'sent';

@Entity('relay')
export class Relay {
  @PrimaryColumn('text')
  event!: RelayedEvent;

  /** For received events: the last position of the feed that the broker has acknowledged. */
  @Column('bigint')
  position!: string;

  /**
   * Until then, every replica treats the broker as configured, whatever its own settings say, and keeps the messages
   * whose events wait. Replicas that have a broker keep moving it on.
   */
  @Column('timestamptz', { name: 'configured_until', nullable: true })
  configuredUntil!: Date | null;
}
