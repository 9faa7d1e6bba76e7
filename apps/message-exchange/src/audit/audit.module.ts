import { Module } from '@nestjs/common';
import { AuditLog } from './audit-log.js';
import { AuditRepository } from './audit.repository.js';

@Module({ providers: [AuditRepository, AuditLog], exports: [AuditRepository] })
export class AuditModule {}
