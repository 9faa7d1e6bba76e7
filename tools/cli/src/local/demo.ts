import { createHash, randomUUID } from 'node:crypto';
import { inspect, isDeepStrictEqual } from 'node:util';
import { localToken, startStack, type Stack } from '@waypost/local-stack';
import { z } from 'zod';
import { EXIT, Failure } from '../failure.js';
import { output } from '../output.js';
import { keySet, verified } from '../tracking/statement.js';
import { untilStopped } from './until-stopped.js';

type Headers = Record<string, string>;

const INVOICE = '<invoice number="2041"><total currency="CHF">180.50</total></invoice>';
const RECEIPT = '<receipt invoice="2041">accepted</receipt>';

export function demo(): Promise<void> {
  return untilStopped(async () => {
    output.notice('Starting PostgreSQL, two issuers and the three services...');
    const stack = await startStack();
    await tradeMessages(stack);
    await trackMessages(stack);
    await askForUpdates(stack);
    await fetchSearchItem(stack);
    output.notice('Every step gave the expected result.');
  }, 130);
}

function step(what: string, actual: unknown, expected: unknown): void {
  const shown = (value: unknown): string => inspect(value, { breakLength: Infinity, depth: 5 });
  if (!isDeepStrictEqual(actual, expected))
    throw new Failure(EXIT.no, 'DEMO_FAILED', `${what}: expected ${shown(expected)}, got ${shown(actual)}`);
  output.result({ step: what, result: actual }, `ok  ${what}\n      ${shown(actual)}`);
}

const put = async (url: string, headers: Headers, body: string): Promise<number> =>
  (await fetch(url, { method: 'PUT', headers, body })).status;
const read = async (url: string, headers: Headers): Promise<string> => (await fetch(url, { headers })).text();
const readAs = async <Body>(schema: z.ZodType<Body>, url: string, headers: Headers): Promise<Body> =>
  schema.parse(JSON.parse(await read(url, headers)));

async function tradeMessages({ exchange, access }: Stack): Promise<void> {
  const [partnerApi, internalApi] = [
    `${exchange.url}/api/partner/v4/messages`,
    `${exchange.url}/api/internal/v3/messages`,
  ];
  const partner = { authorization: `Bearer ${await localToken(access, { bpId: 'acme' })}`, 'bp-id': 'acme' };
  const application = { authorization: `Bearer ${await localToken(access, 'application')}` };
  const xml = (type: string): Headers => ({ 'content-type': 'application/xml', 'message-type': type, 'bp-id': 'acme' });
  const list = z.object({ messages: z.array(z.object({ messageId: z.string(), messageType: z.string() })) });
  const [invoice, receipt] = [randomUUID(), randomUUID()];
  const upload = (body: string): Promise<number> =>
    put(`${partnerApi}/${invoice}`, { ...partner, ...xml('invoice') }, body);

  step('The partner acme uploads an invoice', await upload(INVOICE), 201);
  step(
    'Sending it again is harmless, and other content under its id is refused',
    [await upload(INVOICE), await upload('<other/>')],
    [201, 409],
  );
  step('The application finds it in the feed, once', await readAs(list, internalApi, application), {
    messages: [{ messageId: invoice, messageType: 'invoice' }],
  });
  step('The application downloads it', await read(`${internalApi}/${invoice}`, application), INVOICE);
  const waiting = readAs(list, partnerApi, { ...partner, prefer: 'wait=30' });
  step(
    'While the partner waits, the application publishes a receipt',
    await put(`${internalApi}/${receipt}?topicName=receipts`, { ...application, ...xml('receipt') }, RECEIPT),
    201,
  );
  step("The partner's poll is answered", await waiting, { messages: [{ messageId: receipt, messageType: 'receipt' }] });
  step('The partner downloads the receipt', await read(`${partnerApi}/${receipt}`, partner), RECEIPT);
  step(
    'After that cursor there is nothing new',
    await readAs(list, `${partnerApi}?lastMessageId=${receipt}`, partner),
    { messages: [] },
  );
  step(
    "The partner cannot read another's mailbox",
    (await fetch(partnerApi, { headers: { ...partner, 'bp-id': 'globex' } })).status,
    403,
  );
}

async function trackMessages({ exchange, access }: Stack): Promise<void> {
  const [partnerApi, internalApi] = [`${exchange.url}/api/partner/v4/messages`, `${exchange.url}/api/internal/v3`];
  const partner = { authorization: `Bearer ${await localToken(access, { bpId: 'acme' })}`, 'bp-id': 'acme' };
  const application = { authorization: `Bearer ${await localToken(access, 'application')}` };
  const operator = { authorization: `Bearer ${await localToken(access, 'operator')}` };
  const [invoice, mistake] = [randomUUID(), randomUUID()];
  for (const [id, reference] of [
    [invoice, 'INV-7'],
    [mistake, 'INV-8'],
  ] as const) {
    const described = {
      'content-type': 'application/xml',
      'message-type': 'invoice',
      'partner-external-reference': reference,
    };
    await put(
      `${internalApi}/messages/${id}?topicName=invoices`,
      { ...application, ...described, 'bp-id': 'acme' },
      INVOICE,
    );
  }
  await read(`${partnerApi}/${invoice}`, partner);
  step(
    'The partner downloads the invoice INV-7, and acknowledges it',
    await put(
      `${partnerApi}/${invoice}/receipt`,
      { ...partner, 'content-type': 'application/json' },
      '{"outcome":"ACKNOWLEDGED"}',
    ),
    204,
  );
  const statuses = z.object({ messages: z.array(z.object({ bpId: z.string(), status: z.string() })) });
  step(
    'An operator finds its status by that reference',
    await readAs(statuses, `${internalApi}/outbound?partnerExternalReference=INV-7`, operator),
    { messages: [{ bpId: 'acme', status: 'ACKNOWLEDGED' }] },
  );
  const { sha256, events } = await verified(
    await read(`${internalApi}/outbound/acme/${invoice}/evidence`, operator),
    await readAs(keySet, `${exchange.url}/api/partner/v4/keys`, {}),
  );
  step(
    "An auditor verifies the exchange's signed statement of who did what with these bytes",
    [sha256, events?.map(({ action, subject }) => `${action} by ${String(subject)}`)],
    [
      createHash('sha256').update(INVOICE).digest('hex'),
      ['STORED by application', 'DOWNLOADED by acme', 'ACKNOWLEDGED by acme'],
    ],
  );
  const withdraw = async (id: string): Promise<number> =>
    (await fetch(`${internalApi}/outbound/acme/${id}/withdrawal`, { method: 'POST', headers: application })).status;
  step(
    'The application withdraws INV-8 in time, and is too late for INV-7',
    [await withdraw(mistake), await withdraw(invoice)],
    [200, 409],
  );
  step(
    'The partner cannot download INV-8',
    (await fetch(`${partnerApi}/${mistake}`, { headers: partner })).status,
    404,
  );
}

async function askForUpdates({ contracts, access }: Stack): Promise<void> {
  const reader = { authorization: `Basic ${btoa(`reader:${access.secret}`)}` };
  const url = (path: string): string => {
    return `${contracts.url}/api/depupdate/message-types/org.example.messagetype.shop:order-placed-event${path}?currentValue=1.0.0&appName=shop`;
  };
  step(
    'Renovate asks about OrderPlacedEvent for the shop, and is offered the safe update only',
    await readAs(z.unknown(), url(''), reader),
    { releases: [{ version: '1.1.0' }] },
  );
  const blockers = z.array(z.object({ appName: z.string(), location: z.string() }));
  const explanation = z.object({
    candidates: z.array(z.object({ version: z.string(), rollout: z.string(), blockers })),
  });
  const { candidates } = await readAs(explanation, url('/explanation'), reader);
  step('The breaking version is withheld until its consumers have moved', candidates[1], {
    version: '2.0.0',
    rollout: 'consumers-first',
    blockers: ['billing', 'warehouse'].map((appName) => ({ appName, location: 'lines[].quantity' })),
  });
}

async function fetchSearchItem({ searchItems, access }: Stack): Promise<void> {
  const owner = {
    authorization: `Bearer ${await localToken(access, 'application')}`,
    'content-type': 'application/json',
  };
  const indexWriter = { authorization: `Bearer ${await localToken(access, 'index-writer')}` };
  const object = { customer: { name: 'Acme', creditLimit: 5000 }, lines: [{ price: 90.25, quantity: 2 }] };
  step(
    'An application stores an order',
    await put(`${searchItems.url}/api/objects/Order/2041`, owner, JSON.stringify({ version: '1', object })),
    201,
  );
  const item = z.object({ origin: z.object({ id: z.string(), version: z.string() }), data: z.unknown() });
  step(
    'An index writer fetches its search item',
    await readAs(item, `${searchItems.url}/index-api/searchitems?index_type=Order&origin_id=2041`, indexWriter),
    {
      origin: { id: '2041', version: '1' },
      data: { customer_name: 'Acme', total: 180.5 },
    },
  );
}
