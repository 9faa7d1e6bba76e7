import { Column, Entity, PrimaryColumn, PrimaryGeneratedColumn } from 'typeorm';

/** Every deployment that was ever recorded. */
@Entity('deployment')
export class DeploymentEntity {
  @PrimaryGeneratedColumn('identity', { type: 'bigint', generatedIdentity: 'ALWAYS' }) id!: string;
  @Column('text') environment!: string;
  @Column('text', { name: 'app_name' }) appName!: string;
  @Column('text', { name: 'app_version' }) appVersion!: string;
  @Column({ type: 'timestamptz', name: 'created_at', insert: false }) createdAt!: Date;
}

/** What runs now. It is a table of its own, so that a query's cost does not grow with the history. */
@Entity('current_deployment')
export class CurrentDeploymentEntity {
  @PrimaryColumn('text') environment!: string;
  @PrimaryColumn('text', { name: 'app_name' }) appName!: string;
  @Column('text', { name: 'app_version' }) appVersion!: string;
}
