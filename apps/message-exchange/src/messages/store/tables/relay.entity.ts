import { Column, Entity, PrimaryColumn } from 'typeorm';

export type RelayedEvent = 'received' | 'sent' | 'status' | 'received_avro' | 'sent_avro';

@Entity('relay')
export class Relay {
  @PrimaryColumn('text')
  event!: RelayedEvent;

  /** For received and status events: the last position of their feed that the broker has acknowledged. */
  @Column('bigint')
  position!: string;

  /**
   * Set by the first replica that has a topic for the event. From then on every replica, whatever its own settings,
   * keeps the messages whose events wait. Only `retire-unset-topics` clears it.
   */
  @Column('boolean')
  configured!: boolean;
}
