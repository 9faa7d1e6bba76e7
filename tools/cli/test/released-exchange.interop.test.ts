import { randomBytes } from 'node:crypto';
import { buildRelease, LocalService, newDatabase, scratchFolder, TestIssuer } from '@waypost/testing';
import { waypost } from './waypost.js';

const [gateway, own] = [await TestIssuer.start(), await TestIssuer.start()];
const issuers = { systemName: 's', b2bGateway: { issuer: gateway.url }, authorizationServer: { issuer: own.url } };
const { url } = await LocalService.start(
  'message-exchange',
  { 'datasource.url': await newDatabase(), 'security.oauth2.resourceserver': issuers },
  { workspace: await buildRelease('930614f') },
);
const as = (token) => (args, input) =>
  waypost([...args, '--bp-id', 'acme', '--url', url], { WAYPOST_TOKEN: token }, input);
const partner = as(gateway.bearer({ bproles: { acme: ['s_@b2bmessagein_#write'] } }));
const application = as(own.bearer({ userroles: ['s_@b2bmessagein_#read'] }));

test('an exchange without resumable uploads or digests in receipts gets a large message, and its receipt', async () => {
  const sent = await partner(['send', '-', '--type', 't', '--content-type', 'application/xml'], randomBytes(9_000_000));
  const received = await application(['receive', '--inbound', '--acknowledge', '--into', scratchFolder()]);
  const { stdout } = await application(['status', sent.stdout.trim(), '--json']);
  expect([sent.stderr, received.stderr, JSON.parse(stdout)]).toMatchObject([
    '',
    '',
    { size: 9_000_000, status: 'ACKNOWLEDGED' },
  ]);
});
