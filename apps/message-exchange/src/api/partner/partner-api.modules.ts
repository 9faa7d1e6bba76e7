import { Module, type MiddlewareConsumer, type NestModule } from '@nestjs/common';
import type { RequestHandler } from 'express';
import { MessagesModule } from '../../messages/messages.module.js';
import { ResumableUploads } from '../../resumable/resumable-uploads.js';
import { ApiModule } from '../api.module.js';
import { MessageLists } from './message-lists.js';
import { PartnerEvidenceController } from './partner-evidence.controller.js';
import { PartnerMailbox } from './partner-mailbox.js';
import { PartnerTrackingController } from './partner-tracking.controller.js';
import { PartnerV3Controller } from './partner-v3.controller.js';
import { PartnerV4Controller } from './partner-v4.controller.js';
import { ResumableController, speakTus } from './resumable.controller.js';

@Module({
  imports: [ApiModule],
  controllers: [PartnerV4Controller],
  providers: [PartnerMailbox, MessageLists],
})
export class PartnerV4Module {}

@Module({ imports: [ApiModule], controllers: [PartnerTrackingController, PartnerEvidenceController] })
export class PartnerTrackingModule {}

@Module({ imports: [ApiModule], controllers: [PartnerV3Controller], providers: [PartnerMailbox, MessageLists] })
export class PartnerV3Module implements NestModule {
  /** Middleware runs before the guard, so refusals carry the header too. RFC 9745 asks for a date. */
  configure(consumer: MiddlewareConsumer): void {
    const markDeprecated: RequestHandler = (_, response, next) => {
      response.setHeader('deprecation', '@1798156800');
      next();
    };
    consumer.apply(markDeprecated).forRoutes('api/partner/v3/messages');
  }
}

@Module({ imports: [ApiModule, MessagesModule], controllers: [ResumableController], providers: [ResumableUploads] })
export class PartnerUploadsModule implements NestModule {
  configure(consumer: MiddlewareConsumer): void {
    consumer.apply(speakTus).forRoutes('api/partner/v4/uploads');
  }
}
