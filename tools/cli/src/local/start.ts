import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { addSampleMessages, LaunchError, localToken, startStack, type Stack } from '@waypost/local-stack';
import { output } from '../output.js';
import { untilStopped } from './until-stopped.js';

export function start(folder: string, firstPort: number, samples: boolean): Promise<void> {
  return untilStopped(async () => {
    output.notice('Starting...');
    const stack = await startStack({ folder, firstPort });
    const { exchange, contracts, searchItems, access } = stack;
    // The user's own settings may refuse them.
    if (samples)
      await addSampleMessages(stack).catch((error: unknown) =>
        output.notice(`Some sample messages are missing. ${String(error)}`),
      );
    const tokens = {
      partner: await localToken(access, { bpId: 'acme' }),
      application: await localToken(access, 'application'),
      indexWriter: await localToken(access, 'index-writer'),
    };
    const urls = {
      exchange: exchange.url,
      contracts: contracts.url,
      searchItems: searchItems.url,
      gatewayIssuer: access.gatewayUrl,
      ownIssuer: access.ownIssuerUrl,
    };
    output.result(
      { urls, tokens, secret: access.secret, registryUrl: stack.registryUrl },
      welcome(stack, tokens, folder),
    );

    const ended = await Promise.race(stack.programs.map((program) => program.ended.then(() => program.name)));
    throw new LaunchError(`${ended} has ended. Its log is in ${join(folder, 'logs')}.`);
  }, 0);
}

function welcome(
  { exchange, contracts, searchItems, access, registryUrl }: Stack,
  tokens: Record<'partner' | 'application' | 'indexWriter', string>,
  folder: string,
): string {
  const [invoice, reply] = [randomUUID(), randomUUID()];
  const as = (token: string): string => `-H 'Authorization: Bearer ${token}'`;
  const [partner, application] = [`-H 'bp-id: acme' ${as(tokens.partner)}`, as(tokens.application)];
  const put = (type: string): string =>
    `curl -i -X PUT -H 'Content-Type: application/xml' -H 'message-type: ${type}' -d '<${type}/>'`;
  return `
# The partner acme uploads an invoice, and an internal application collects it
${put('invoice')} ${exchange.url}/api/partner/v4/messages/${invoice} ${partner}
curl ${exchange.url}/api/internal/v3/messages/${invoice} ${application}

# The application publishes a receipt, and the partner polls for it and downloads it
${put('receipt')} -H 'bp-id: acme' '${exchange.url}/api/internal/v3/messages/${reply}?topicName=receipts' ${application}
curl ${exchange.url}/api/partner/v4/messages ${partner}
curl ${exchange.url}/api/partner/v4/messages/${reply} ${partner}

# Renovate asks which updates are safe for the shop
curl -u reader:${access.secret} '${contracts.url}/api/depupdate/message-types/org.example.messagetype.shop:order-placed-event?currentValue=1.0.0&appName=shop'

# The application stores an order, and an index writer fetches its search item
curl -i -X PUT -H 'Content-Type: application/json' -d '{"version":"1","object":{"customer":{"name":"Acme"}}}' ${searchItems.url}/api/objects/Order/1 ${application}
curl '${searchItems.url}/index-api/searchitems?index_type=Order&origin_id=1' ${as(tokens.indexWriter)}

Waypost is running. The commands above can be pasted; their tokens last 12 hours.

  Message exchange   ${exchange.url}/swagger-ui.html
  Exchange console   ${exchange.url}/console
  Contract service   ${contracts.url}/swagger-ui.html
  Contract console   ${contracts.url}/console
  Search item host   ${searchItems.url}/swagger-ui.html
  Issuers            ${access.gatewayUrl} (partners), ${access.ownIssuerUrl} (applications)
  Contract users     reader, uploader and writer, with the password ${access.secret}
  Example registry   ${registryUrl}
  Data and logs      ${folder}

Ctrl-C stops it.`;
}
