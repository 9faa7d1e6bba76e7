import { Controller, Get, Header, Inject, Req } from '@nestjs/common';
import { callerOf, RequireUserRole } from '@waypost/auth';
import { ConsoleFiles } from '@waypost/console';
import { Public, SETTINGS } from '@waypost/service';
import type { Request } from 'express';
import { OPERATOR } from '../api/internal/tracking.requests.js';
import type { Settings } from '../settings.js';

const VIEWS = /^(\/(search|audit|partners(\/[^/]+)?|inbound\/[^/]+|outbound\/[^/]+\/[^/]+))?$/;

/** The page is public, and holds no data. It signs its user in, and then calls the tracking routes as any client does. */
@Controller('console')
@Public()
export class ConsoleController extends ConsoleFiles {
  private readonly signIn: { issuer: string; clientId?: string; scope: string; audience?: string };
  private readonly features: Record<'hasEvidence' | 'isScanning', boolean>;

  constructor(@Inject(SETTINGS) { server: { contextPath }, security, messageexchange }: Settings) {
    const issuer = security.oauth2.resourceserver.authorizationServer?.issuer ?? '';
    super({ title: 'Waypost exchange', contextPath, views: VIEWS, calls: new URL(issuer).origin, hasWorkers: true });
    this.signIn = { issuer, ...messageexchange.console };
    this.features = {
      hasEvidence: messageexchange.evidence.keyFile !== undefined,
      isScanning: messageexchange.malwarescan.enabled,
    };
  }

  @Get('data/sign-in')
  @Header('cache-control', 'no-store')
  howToSignIn(): object {
    return this.signIn;
  }

  /** So that the page offers only what its user can do. The routes check for themselves. */
  @Get('data/rights')
  @Header('cache-control', 'no-store')
  @RequireUserRole(OPERATOR)
  rights(@Req() request: Request): object {
    const caller = callerOf(request);
    return {
      mayChange: caller.hasUserRole('b2boperations_#write'),
      mayRescan: caller.hasUserRole('b2bmessagein_#write'),
      rescanRole: caller.roleName('b2bmessagein_#write'),
      ...this.features,
    };
  }
}
