import 'reflect-metadata';
import type { Server } from 'node:http';
import { setFlagsFromString } from 'node:v8';
import { Module, type DynamicModule, type INestApplication } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { InputLimits } from '@waypost/http';
import { ProblemFilter } from '@waypost/problems';
import { loadSettings, settingNames, SettingsError } from '@waypost/settings';
import { collectDefaultMetrics } from 'prom-client';
import type { z } from 'zod';
import { stopGracefully } from './graceful-stop.js';
import { HealthController } from './health.controller.js';
import { HttpAdapter, type HttpOptions } from './http-adapter.js';
import { log, NestLog } from './log.js';
import { SETTINGS, type ServiceSettings } from './service-settings.js';
import { Shutdown } from './shutdown.js';

export interface ServiceDefinition<Settings> {
  name: string;
  settings: z.ZodType<Settings>;
  modules: (settings: Settings) => NonNullable<DynamicModule['imports']>;
  http: (settings: Settings) => HttpOptions & { inputLimits: InputLimits };
  /** Runs before the routes are registered. */
  prepare: (app: INestApplication, settings: Settings) => void;
}

@Module({ controllers: [HealthController] })
class ServiceModule {}

/**
 * Starts a service, or ends the process with one line that says why not.
 * `--list-settings` only names its settings, and `--check-settings` only validates them.
 */
export async function runService<Settings extends ServiceSettings>(
  service: ServiceDefinition<Settings>,
): Promise<void> {
  if (process.argv.includes('--list-settings')) {
    console.log(settingNames(service.settings).join('\n'));
    return;
  }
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
  // Requests that wait for one statement outlive a minor collection, from which V8 would conclude that all requests
  // are long-lived and allocate them in its old generation. That makes each collection five times as slow.
  setFlagsFromString('--no-allocation-site-pretenuring');
  log.level = settings.log.level;
  log.setBindings({ service: service.name });
  // Without a handler, the first process of a container ignores these signals.
  let stop = (): unknown => process.exit(0);
  for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => stop());

  const shutdown = new Shutdown();
  const httpOptions = service.http(settings);
  const providers = [
    { provide: SETTINGS, useValue: settings },
    { provide: Shutdown, useValue: shutdown },
    { provide: InputLimits, useValue: httpOptions.inputLimits },
  ];
  const root = {
    module: ServiceModule,
    global: true,
    imports: service.modules(settings),
    providers,
    exports: providers,
  };
  const options = { logger: new NestLog(), bodyParser: false, abortOnError: false };
  // eslint-disable-next-line @typescript-eslint/no-unsafe-class-instance-assignment -- Nest declares its options as a class.
  const app = await NestFactory.create<INestApplication<Server>>(root, new HttpAdapter(httpOptions), options);
  app.useGlobalFilters(new ProblemFilter());
  service.prepare(app, settings);
  collectDefaultMetrics({ eventLoopMonitoringPrecision: 100 });

  const { host, port, shutdownGrace } = settings.server;
  await app.listen(port, host);
  options.logger.started = true;
  stop = () => stopGracefully(app, shutdown, shutdownGrace);
  log.info({ host, port }, 'listening');
}

function reasonOf(error: unknown): string {
  if (error instanceof SettingsError) return error.message;
  if (!(error instanceof Error)) return String(error);
  if ('syscall' in error && (error.syscall === 'listen' || error.syscall === 'getaddrinfo')) {
    return `svc.server.host and svc.server.port cannot be used (${error.message})`;
  }
  return error.stack ?? error.message;
}
