import { Column, Entity, PrimaryColumn } from 'typeorm';

/** A write user's word that what the check found for a version does not block it. */
@Entity('waiver')
export class WaiverEntity {
  @PrimaryColumn('text') environment!: string;
  @PrimaryColumn('text', { name: 'app_name' }) appName!: string;
  @PrimaryColumn('text', { name: 'app_version' }) appVersion!: string;
  @Column('text', { array: true }) findings!: string[];
  @Column('text') reason!: string;
  @Column('text') username!: string;
  @Column('timestamptz', { name: 'expires_at' }) expiresAt!: Date;
}
