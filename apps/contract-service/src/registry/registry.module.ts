import { Module } from '@nestjs/common';
import { Registries } from './registries.js';

@Module({ providers: [Registries], exports: [Registries] })
export class RegistryModule {}
