import { randomUUID } from 'node:crypto';
import { send } from '@waypost/testing';
import { SaxesParser } from 'saxes';
import { startExchange } from './exchange.js';
import { expectStatus, millisecondsOf, paired, report, type Plan } from './measure.js';

const CHUNK_BYTES = 65_536;

/** An invoice of about this many bytes. */
export function ordinaryXml(bytes: number): Buffer {
  const line = (n: number): string =>
    `<cac:InvoiceLine id="${n}"><cbc:Name>Größe &amp; Maß ${n}</cbc:Name><cbc:Price currency="EUR">${n}.50</cbc:Price></cac:InvoiceLine>\n`;
  const lines = Array.from({ length: Math.ceil(bytes / line(10_000).length) }, (_, n) => line(n));
  return Buffer.from(`<?xml version="1.0" encoding="UTF-8"?>\n<Invoice>${lines.join('')}</Invoice>`);
}

export async function xml({ rounds }: Plan): Promise<void> {
  const [{ service, partnerToken }, body] = [await startExchange(), ordinaryXml(50_000_000)];
  const headers = {
    authorization: partnerToken(0),
    'bp-id': 'p0',
    'message-type': 'a',
    'content-type': 'application/xml',
  };
  const speedOf = async (work: () => Promise<void>): Promise<number> =>
    body.length / 1000 / (await millisecondsOf(work));
  const upload = async (): Promise<void> => {
    expectStatus(
      await send(`${service.url}/api/partner/v3/messages/${randomUUID()}`, { method: 'PUT', headers, body }),
      201,
    );
  };
  const parse = (): Promise<void> => {
    const [parser, decoder] = [new SaxesParser(), new TextDecoder()];
    for (let start = 0; start < body.length; start += CHUNK_BYTES)
      parser.write(decoder.decode(body.subarray(start, start + CHUNK_BYTES), { stream: true }));
    parser.close();
    return Promise.resolve();
  };
  const pairs = await paired(
    rounds,
    () => speedOf(upload),
    () => speedOf(parse),
  );
  report('Version 3 upload of ordinary XML, beside bare saxes', 'MB/s', pairs);
}
