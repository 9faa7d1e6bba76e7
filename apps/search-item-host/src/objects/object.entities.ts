import { Column, Entity, PrimaryColumn } from 'typeorm';

export interface ObjectKey {
  originType: string;
  originId: string;
}

/** What a version holds. Its names are those of the API. */
export interface Content {
  bp_id?: string;
  tenant?: string;
  reference?: Record<string, string>;
  object: object;
}

/** When the owning application says that the object was created, and this version made, as ISO 8601 text. */
export interface Times {
  created?: string;
  modified?: string;
}

export interface Version extends Times {
  version: string;
  content: Content;
}

@Entity('business_object')
export class BusinessObjectEntity implements ObjectKey {
  @PrimaryColumn('text', { name: 'origin_type' }) originType!: string;
  @PrimaryColumn('text', { name: 'origin_id' }) originId!: string;
  @Column('text', { name: 'current_version' }) currentVersion!: string;
  @Column('boolean') deleted!: boolean;
  @Column({ type: 'timestamptz', name: 'created_at', insert: false }) createdAt!: Date;
  @Column('timestamptz', { name: 'purge_at', nullable: true }) purgeAt!: Date | null;
}

@Entity('object_version')
export class ObjectVersionEntity implements ObjectKey {
  @PrimaryColumn('text', { name: 'origin_type' }) originType!: string;
  @PrimaryColumn('text', { name: 'origin_id' }) originId!: string;
  @PrimaryColumn('text') version!: string;
  /** The version's `modified`. */
  @Column('timestamptz', { name: 'created_at' }) createdAt!: Date;
  @Column('text', { name: 'content_hash' }) contentHash!: string;
  @Column('json') origin!: Omit<Content, 'object'>;
  /** JSON text. As `jsonb`, a number such as 1e308 would come back with all its digits. */
  @Column('text') object!: string;
}
