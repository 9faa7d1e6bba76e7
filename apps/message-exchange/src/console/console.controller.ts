import { Controller, Get, Header, Inject } from '@nestjs/common';
import { ConsoleFiles } from '@waypost/console';
import { Public, SETTINGS } from '@waypost/service';
import type { Settings } from '../settings.js';

const VIEWS = /^(\/(search|audit|partners(\/[^/]+)?|inbound\/[^/]+|outbound\/[^/]+\/[^/]+))?$/;

/** The page is public, and holds no data. It signs its user in, and then calls the tracking routes as any client does. */
@Controller('console')
@Public()
export class ConsoleController extends ConsoleFiles {
  private readonly signIn: { issuer: string; clientId?: string; scope: string };

  constructor(@Inject(SETTINGS) { server: { contextPath }, security, messageexchange }: Settings) {
    const issuer = security.oauth2.resourceserver.authorizationServer?.issuer ?? '';
    super({ title: 'Waypost exchange', contextPath, views: VIEWS, calls: new URL(issuer).origin });
    this.signIn = { issuer, ...messageexchange.console };
  }

  @Get('data/sign-in')
  @Header('cache-control', 'no-store')
  howToSignIn(): object {
    return this.signIn;
  }
}
