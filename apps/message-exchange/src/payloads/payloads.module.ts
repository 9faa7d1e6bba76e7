import { Module } from '@nestjs/common';
import { LoosePayloadRepository } from './loose-payload.repository.js';
import { PayloadsService } from './payloads.service.js';

@Module({ providers: [PayloadsService, LoosePayloadRepository], exports: [PayloadsService] })
export class PayloadsModule {}
