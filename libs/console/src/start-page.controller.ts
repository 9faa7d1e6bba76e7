import { Controller, Get, Inject, Redirect } from '@nestjs/common';
import { Public, SETTINGS } from '@waypost/service';

/** Leads a browser from the service's bare address to its console. */
@Controller()
export class StartPageController {
  constructor(@Inject(SETTINGS) private readonly settings: { server: { contextPath: string } }) {}

  @Get()
  @Public()
  @Redirect()
  toConsole(): { url: string } {
    return { url: `${this.settings.server.contextPath}/console` };
  }
}
