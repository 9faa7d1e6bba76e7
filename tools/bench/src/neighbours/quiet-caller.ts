// A process of its own, so that making the load does not delay it. It answers each order with what it measured.
import { randomUUID } from 'node:crypto';
import { request } from 'node:http';
import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';

const PAUSE_MS = 5;

/** `{id}` in the URL becomes a new id each time. With a body it is a PUT. */
export interface Probe {
  url: string;
  headers: Record<string, string>;
  body?: string;
}

export interface Timing {
  p99: number;
  errors: number;
}

function succeeds({ url, headers, body }: Probe): Promise<boolean> {
  return new Promise((resolve) => {
    request(url.replace('{id}', randomUUID()), { method: body ? 'PUT' : 'GET', headers }, (response) =>
      resolve(finished(response.resume()).then(() => (response.statusCode ?? 500) < 300)),
    )
      .on('error', () => resolve(false))
      .end(body);
  });
}

async function measure(probe: Probe, seconds: number): Promise<Timing> {
  const times: number[] = [];
  let errors = 0;
  for (const end = performance.now() + seconds * 1000; performance.now() < end;) {
    const start = performance.now();
    if (!(await succeeds(probe))) errors++;
    times.push(performance.now() - start);
    await sleep(PAUSE_MS);
  }
  return { p99: times.sort((one, other) => one - other)[Math.floor(times.length * 0.99)] ?? NaN, errors };
}

process.on('message', ([probe, seconds]: [Probe, number]) => {
  void measure(probe, seconds).then((timing) => process.send?.(timing));
});
