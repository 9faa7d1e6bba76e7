import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { atStop, freePort } from '@waypost/testing';
import { startExchange } from './exchange.js';
import { lifeOn, livesPerSecond } from './life.js';
import { paired, report, type Plan } from './measure.js';

/** Every request's span has this attribute once, so spans can be counted without decoding them. */
const MARK = 'http.route';

async function startCollector(): Promise<{ url: string; requestSpans: number }> {
  const port = await freePort();
  const collector = { url: `http://127.0.0.1:${port}`, requestSpans: 0 };
  const server = createServer((request, response) => {
    void buffer(request).then((body) => {
      for (let at = body.indexOf(MARK); at >= 0; at = body.indexOf(MARK, at + 1)) collector.requestSpans++;
      response.end();
    });
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  atStop(() => server.close().closeAllConnections());
  return collector;
}

async function requestsTo(url: string): Promise<number> {
  const metrics = await (await fetch(`${url}/metrics`)).text();
  const counts = metrics.matchAll(/^http_request_duration_seconds_count\{.*route="\/api\/.*\} (\d+)$/gm);
  return [...counts].reduce((sum, [, count]) => sum + Number(count), 0);
}

/** The SDK drops spans that it cannot send in time, which would flatter the ratio, so each line says how many arrived. */
export async function lifeWithTraces({ rounds }: Plan): Promise<void> {
  const off = await startExchange();
  for (const [share, ratio] of [
    ['every request', '1'],
    ['one request in ten', '0.1'],
  ]) {
    const collector = await startCollector();
    const on = await startExchange({}, undefined, undefined, {
      OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
      OTEL_TRACES_SAMPLER: 'parentbased_traceidratio',
      OTEL_TRACES_SAMPLER_ARG: ratio,
    });
    const pairs = await paired(
      rounds,
      () => lifeOn(on).then(livesPerSecond),
      () => lifeOn(off).then(livesPerSecond),
    );
    const requests = await requestsTo(on.service.url);
    await on.service.program.stop();
    const arrived = `the spans of ${collector.requestSpans} of ${requests} requests arrived`;
    report(`A message's whole life with ${share} traced, beside no tracing`, 'lives/s', pairs, arrived);
  }
}
