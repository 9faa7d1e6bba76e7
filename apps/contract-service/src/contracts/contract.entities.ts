import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Role } from '../names.js';

/** That a version of an app has told its contracts, even if it has none. */
@Entity('upload')
export class UploadEntity {
  @PrimaryColumn('text', { name: 'app_name' }) appName!: string;
  @PrimaryColumn('text', { name: 'app_version' }) appVersion!: string;
  @Column('text', { name: 'transaction_id', nullable: true }) transactionId!: string | null;
  @Column('timestamptz', { name: 'uploaded_at' }) uploadedAt!: Date;
  /** What earlier transactions had uploaded, newest first, in case one of them goes on. */
  @Column('jsonb') superseded!: { transactionId: string; contracts: ContractEntity[] }[];
}

@Entity('contract')
export class ContractEntity {
  @PrimaryColumn('text', { name: 'app_name' }) appName!: string;
  @PrimaryColumn('text', { name: 'app_version' }) appVersion!: string;
  /** A hash of what sets it apart from the version's other contracts. */
  @PrimaryColumn('text') identity!: string;
  @Column('text', { name: 'type_key' }) typeKey!: string;
  @Column('text', { name: 'message_type' }) messageType!: string;
  /** Null if an earlier release stored the contract. */
  @Column('boolean', { name: 'is_command', nullable: true }) isCommand!: boolean | null;
  @Column('text', { name: 'message_type_version' }) messageTypeVersion!: string;
  @Column('text') topic!: string;
  @Column('text') role!: Role;
  @Column('text', { name: 'registry_url' }) registryUrl!: string;
  @Column('text', { nullable: true }) branch!: string | null;
  @Column('text', { name: 'commit_hash', nullable: true }) commitHash!: string | null;
  @Column('text', { name: 'compatibility_mode', nullable: true }) compatibilityMode!: string | null;
  @Column('text', { name: 'encryption_key_id', nullable: true }) encryptionKeyId!: string | null;
  @Column('text', { name: 'resolved_commit' }) resolvedCommit!: string;
  /** The value schema in stored format 1, which the release that knows no keys reads. */
  @Column('text', { name: 'schema_hash' }) schemaHash!: string;
  /** Null while the contract is incomplete: that release stored it, and it has yet to be read again with its key. */
  @Column('text', { name: 'value_hash', nullable: true }) valueHash!: string | null;
  @Column('text', { name: 'key_hash', nullable: true }) keyHash!: string | null;
}

/** A schema with all that it imports, as it was when a contract was uploaded. It never changes. */
@Entity('stored_schema')
export class StoredSchemaEntity {
  @PrimaryColumn('text') hash!: string;
  @Column('text') content!: string;
}
