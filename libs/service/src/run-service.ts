import 'reflect-metadata';
import type { Server } from 'node:http';
import { Module, type DynamicModule, type INestApplication } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { BackgroundLoops, Shutdown, takeTurnToDiscard } from '@waypost/concurrency';
import { serveApiGroups, type ApiGroup } from '@waypost/openapi';
import { ProblemFilter, type Catalogue } from '@waypost/problems';
import { describeSettings, loadSettings, settingNames, SettingsError } from '@waypost/settings';
import { startTracing } from '@waypost/tracing';
import { collectDefaultMetrics } from 'prom-client';
import type { z } from 'zod';
import { builtVersion, reportVersion } from './build-info.js';
import { stopGracefully } from './graceful-stop.js';
import { HealthController } from './health.controller.js';
import { HttpAdapter, type HttpOptions } from './http-adapter.js';
import { log, NestLog } from './log.js';
import { RouteGuard } from './route-access.js';
import { SETTINGS, type ServiceSettings } from './service-settings.js';
import { keepRequestsInYoungGeneration } from './v8-flags.patch.js';

export interface ServiceDefinition<Settings> {
  name: string;
  settings: z.ZodType<Settings>;
  problems: Catalogue;
  module: { forRoot: (settings: Settings) => DynamicModule };
  http: (settings: Settings) => HttpOptions;
  apiGroups: (settings: Settings) => ApiGroup[];
}

@Module({ controllers: [HealthController] })
class ServiceModule {}

/**
 * Starts a service, or ends the process with one line that says why not.
 * `--list-settings` and `--list-errors` only print those, and `--check-settings` only validates the settings.
 */
export async function runService<Settings extends ServiceSettings>(
  service: ServiceDefinition<Settings>,
): Promise<void> {
  if (process.argv.includes('--list-settings')) {
    const isJson = process.argv.includes('--json');
    console.log(
      isJson ? JSON.stringify(describeSettings(service.settings)) : settingNames(service.settings).join('\n'),
    );
    return;
  }
  if (process.argv.includes('--list-errors')) {
    console.log(JSON.stringify(service.problems));
    return;
  }
  process.removeAllListeners('warning').on('warning', ({ message }) => log.warn(message));
  try {
    const settings = loadSettings(service.settings, process.env);
    if (process.argv.includes('--check-settings')) console.log(`The settings of ${service.name} are valid.`);
    else await start(service, settings);
  } catch (error) {
    console.error(`${service.name} cannot start: ${reasonOf(error)}`);
    process.exit(1);
  }
}

async function start<Settings extends ServiceSettings>(
  service: ServiceDefinition<Settings>,
  settings: Settings,
): Promise<void> {
  keepRequestsInYoungGeneration();
  log.level = settings.log.level;
  log.setBindings({ service: service.name });
  // Without a handler, the first process of a container ignores these signals.
  let stop = (): unknown => process.exit(0);
  for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => stop());

  const version = builtVersion();
  reportVersion(version);
  await startTracing({ name: service.name, version, warn: (message) => log.warn(message) });

  const { host, port, contextPath, shutdownGrace } = settings.server;
  const [shutdown, loops] = [new Shutdown(), new BackgroundLoops(log)];
  const providers = [
    { provide: SETTINGS, useValue: settings },
    { provide: Shutdown, useValue: shutdown },
    { provide: BackgroundLoops, useValue: loops },
  ];
  // Express tries routes in order. Nest calls this hook between adding the service's routes and adding its 404.
  const descriptions = {
    onModuleInit: () => serveApiGroups(app, service.apiGroups(settings), service.problems, contextPath),
  };
  const root = {
    module: ServiceModule,
    global: true,
    imports: [service.module.forRoot(settings)],
    providers: [...providers, { provide: 'descriptions', useValue: descriptions }],
    exports: providers,
  };
  const options = { logger: new NestLog(), bodyParser: false, abortOnError: false };
  const adapter = new HttpAdapter(service.http(settings), contextPath);
  // eslint-disable-next-line @typescript-eslint/no-unsafe-class-instance-assignment -- Nest declares its options as a class.
  const app: INestApplication<Server> = await NestFactory.create(root, adapter, options);
  app.useGlobalFilters(new ProblemFilter(takeTurnToDiscard)).useGlobalGuards(new RouteGuard());
  collectDefaultMetrics({ eventLoopMonitoringPrecision: 100 });

  await app.init();
  loops.start();
  await app.listen(port, host);
  options.logger.started = true;
  stop = () => stopGracefully(app, shutdown, loops, shutdownGrace);
  log.info({ host, port, version }, 'listening');
}

function reasonOf(error: unknown): string {
  if (error instanceof SettingsError) return error.message;
  if (!(error instanceof Error)) return String(error);
  if ('syscall' in error && (error.syscall === 'listen' || error.syscall === 'getaddrinfo')) {
    return `svc.server.host and svc.server.port cannot be used (${error.message})`;
  }
  return error.stack ?? error.message;
}
