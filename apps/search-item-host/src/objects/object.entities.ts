import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { ExactTime } from './exact-time.js';

/** The current version of a purged object whose row stays to keep writes out. No real version is empty. */
export const ERASED = '';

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

export interface Version {
  version: string;
  content: Content;
  /** When the owning application says that the object was created. */
  created?: ExactTime;
  /** When the owning application says that this version was made. */
  modified?: ExactTime;
}

export interface ObjectWrite extends Version {
  id: string;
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
