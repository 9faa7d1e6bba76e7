import { Module, type DynamicModule } from '@nestjs/common';
import { BasicStrategy } from './basic.strategy.js';
import { Users, type UserSettings } from './users.js';

@Module({})
export class BasicAuthModule {
  static forRoot(settings: UserSettings): DynamicModule {
    return {
      module: BasicAuthModule,
      providers: [{ provide: BasicStrategy, useFactory: () => new BasicStrategy(new Users(settings)) }],
    };
  }
}
