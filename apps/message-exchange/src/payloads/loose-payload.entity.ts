import { Column, Entity, PrimaryColumn } from 'typeorm';

/**
 * A payload in a store that no message owns: its upload is under way or has failed, or its message has expired.
 * Only what is listed here is ever swept, so the sweep needs no listing of the store and cannot hit a message.
 */
@Entity('loose_payload')
export class LoosePayload {
  @PrimaryColumn('text')
  key!: string;

  /** Once set, no message can take the payload. */
  @Column('boolean')
  abandoned!: boolean;

  @Column('timestamptz', { name: 'sweep_after' })
  sweepAfter!: Date;
}
