import { Module } from '@nestjs/common';
import { Teams } from './teams.js';

@Module({ providers: [Teams], exports: [Teams] })
export class TeamsModule {}
