import { Module } from '@nestjs/common';
import { ObjectsModule } from '../objects/objects.module.js';
import { ReceivedMessages } from './received-messages.js';

@Module({ imports: [ObjectsModule], providers: [ReceivedMessages] })
export class ReceivedMessagesModule {}
