import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { atStop } from '@waypost/testing';

const plain = (attributes) => Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

function spansIn({ resourceSpans }) {
  return resourceSpans.flatMap(({ resource: { attributes }, scopeSpans }) => {
    const resource = plain(attributes);
    return scopeSpans
      .flatMap(({ spans }) => spans)
      .map((span) => ({ ...span, attributes: plain(span.attributes), resource, service: resource['service.name'] }));
  });
}

/** Takes OTLP over HTTP on loopback. It keeps every request, and the spans of those in JSON. */
export async function startOtlpReceiver() {
  const receiver = { requests: [], spans: [], status: 200, stalls: false };
  const server = createServer(async (request, response) => {
    const [{ url, headers }, body] = [request, await buffer(request)];
    receiver.requests.push({ url, headers, body });
    if (receiver.stalls) return;
    const isJson = headers['content-type'] === 'application/json';
    if (isJson) receiver.spans.push(...spansIn(JSON.parse(body)));
    response.writeHead(receiver.status, { 'content-type': headers['content-type'] }).end(isJson ? '{}' : '');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  atStop(() => server.close().closeAllConnections());
  const environment = {
    OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${server.address().port}`,
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
    OTEL_BSP_SCHEDULE_DELAY: '50',
  };
  return Object.assign(receiver, { environment });
}
