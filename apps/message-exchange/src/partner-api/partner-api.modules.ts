import { Module } from '@nestjs/common';
import { TransferModule } from '../transfer/transfer.module.js';
import { PartnerMailbox } from './partner-mailbox.js';
import { PartnerV3Controller } from './partner-v3.controller.js';
import { PartnerV4Controller } from './partner-v4.controller.js';

@Module({ imports: [TransferModule], controllers: [PartnerV4Controller], providers: [PartnerMailbox] })
export class PartnerV4Module {}

@Module({ imports: [TransferModule], controllers: [PartnerV3Controller], providers: [PartnerMailbox] })
export class PartnerV3Module {}
