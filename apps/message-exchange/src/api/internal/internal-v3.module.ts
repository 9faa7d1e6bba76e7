import { Module } from '@nestjs/common';
import { ScanningModule } from '../../scanning/scanning.module.js';
import { ApiModule } from '../api.module.js';
import { AuditController } from './audit.controller.js';
import { DailyCountsController } from './daily-counts.controller.js';
import { EvidenceController } from './evidence.controller.js';
import { InternalV3Controller } from './internal-v3.controller.js';
import { KeepingController } from './keeping.controller.js';
import { PartnersController } from './partners.controller.js';
import { TrackingController } from './tracking.controller.js';

@Module({
  imports: [ApiModule, ScanningModule],
  controllers: [InternalV3Controller],
})
export class InternalV3Module {}

@Module({
  imports: [ApiModule],
  controllers: [
    TrackingController,
    KeepingController,
    EvidenceController,
    PartnersController,
    AuditController,
    DailyCountsController,
  ],
})
export class InternalTrackingModule {}
