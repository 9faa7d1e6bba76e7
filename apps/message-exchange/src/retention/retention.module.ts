import { Module } from '@nestjs/common';
import { PayloadsModule } from '../payloads/payloads.module.js';
import { ExpiryRepository } from './expiry.repository.js';
import { Sweeper } from './sweeper.js';

@Module({ imports: [PayloadsModule], providers: [Sweeper, ExpiryRepository] })
export class RetentionModule {}
