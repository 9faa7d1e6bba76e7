import { Module } from '@nestjs/common';
import { MessagesModule } from '../messages/messages.module.js';
import { WaitingModule } from '../waiting/waiting.module.js';
import { PartnerRules } from './partner-rules.js';
import { PartnerRepository } from './partner.repository.js';
import { PartnersService } from './partners.service.js';
import { PollTimes } from './poll-times.js';
import { Quotas } from './quotas.js';

const providers = [PartnerRules, PollTimes, Quotas, PartnersService, PartnerRepository];

@Module({ imports: [MessagesModule, WaitingModule], providers, exports: providers })
export class PartnersModule {}
