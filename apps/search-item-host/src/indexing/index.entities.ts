import { Column, Entity, PrimaryColumn } from 'typeorm';

/** An index in OpenSearch. It keeps its own `fields`, so that it stays in step while one with others is being filled. */
@Entity('search_index')
export class SearchIndex {
  @PrimaryColumn('text') name!: string;
  @Column('text', { name: 'origin_type' }) originType!: string;
  @Column('integer', { name: 'major_version' }) majorVersion!: number;
  @Column('integer', { name: 'minor_version' }) minorVersion!: number;
  @Column('json', { nullable: true }) fields!: Record<string, string> | null;
  /** The fields under `search_item` that its documents get. */
  @Column({ type: 'text', array: true }) metadata!: string[];
  /** Null once it has missed a deletion, or holds changes that the database has lost. */
  @Column('text', { nullable: true }) fingerprint!: string | null;
  /** OpenSearch's own, once the index is created. One that is deleted comes back under its name at the next write. */
  @Column('text', { nullable: true }) uuid!: string | null;
  @Column({ type: 'text', array: true, insert: false }) aliases!: string[];
  /** The feed's last position when the index was asked for. */
  @Column({ type: 'bigint', name: 'start_position', insert: false }) startPosition!: string;
  /** Every change up to here is in the index, or among its failed documents. */
  @Column({ type: 'bigint', insert: false }) position!: string;
  /** Why the last attempt to write to it failed. */
  @Column('text', { nullable: true }) problem!: string | null;
  /** Why an alias is not moved to it. */
  @Column('text', { nullable: true }) held!: string | null;
  @Column({ type: 'timestamptz', name: 'created_at', insert: false }) createdAt!: Date;
  /** Since when the leader's settings have had no use for it. */
  @Column('timestamptz', { name: 'retired_at', nullable: true }) retiredAt!: Date | null;
}

@Entity('failed_document')
export class FailedDocument {
  @PrimaryColumn('text', { name: 'index_name' }) index!: string;
  @PrimaryColumn('text', { name: 'origin_id' }) id!: string;
  @Column('text') version!: string;
  @Column('text') cause!: string;
  @Column('integer') attempts!: number;
  @Column('timestamptz', { name: 'retry_at' }) retryAt!: Date;
}
