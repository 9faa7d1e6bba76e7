import { Column, Entity, PrimaryGeneratedColumn, type EntityManager } from 'typeorm';
import type { AppVersion, Role } from '../names.js';

export const ACTIONS = [
  'UPLOADED',
  'CONTRACT_DELETED',
  'RESERVED',
  'RESERVATION_CANCELLED',
  'WAIVED',
  'DEPLOYED',
  'UNDEPLOYED',
] as const;

/** What only some actions have. */
interface Details {
  contract?: { messageType: string; messageTypeVersion: string; topic: string; role: Role };
  started?: boolean;
  reason?: string;
}

/** Who changed what. Rows are only ever added. */
@Entity('history')
export class HistoryEntity {
  @PrimaryGeneratedColumn('identity', { type: 'bigint', generatedIdentity: 'ALWAYS' }) id!: string;
  @Column('text') action!: (typeof ACTIONS)[number];
  @Column('text', { name: 'app_name' }) appName!: string;
  @Column('text', { name: 'app_version', nullable: true }) appVersion!: string | null;
  @Column('text', { nullable: true }) environment!: string | null;
  @Column('text', { nullable: true }) username!: string | null;
  @Column('jsonb', { nullable: true }) details!: Details | null;
  @Column({ type: 'timestamptz', insert: false }) at!: Date;
}

/** Call it in the transaction that makes the change. */
export async function addToHistory(
  manager: EntityManager,
  action: HistoryEntity['action'],
  { appName, appVersion, environment }: AppVersion & { environment?: string },
  username: string,
  details?: Details,
): Promise<void> {
  await manager.insert(HistoryEntity, { action, appName, appVersion, environment, username, details });
}
