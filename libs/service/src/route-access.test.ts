import { Controller, Get, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { takeTurnToDiscard } from '@waypost/concurrency';
import { ProblemFilter } from '@waypost/problems';
import { GuardedBy, Public, RouteGuard } from './route-access.js';

@Controller('plain')
class Plain {
  @Get('forgotten') forgotten() {}
  @Get('open') @Public() open() {}
}

@Controller('public')
@Public()
class Open {
  @Get('open') open() {}
  @Get('closed') @GuardedBy({ canActivate: () => false }) closed() {}
}

@Module({ controllers: [Plain, Open] })
class Routes {}

const app = await NestFactory.create(Routes, { logger: false });
await app
  .useGlobalFilters(new ProblemFilter(takeTurnToDiscard))
  .useGlobalGuards(new RouteGuard())
  .listen(0, '127.0.0.1');
afterAll(() => app.close());

test.each([
  ['a route without a guard is refused', 'plain/forgotten', 403],
  ['a route can be marked as public', 'plain/open', 200],
  ['so can a controller', 'public/open', 200],
  ["a route's own guard comes before its controller's", 'public/closed', 403],
])('%s', async (_, path, status) => {
  expect((await fetch(`${await app.getUrl()}/${path}`)).status).toBe(status);
});
