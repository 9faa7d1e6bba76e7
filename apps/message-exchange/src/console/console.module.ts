import { Module } from '@nestjs/common';
import { StartPageController } from '@waypost/console';
import { ConsoleController } from './console.controller.js';

@Module({ controllers: [ConsoleController, StartPageController] })
export class ConsoleModule {}
