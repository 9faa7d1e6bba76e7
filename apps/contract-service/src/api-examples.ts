import type { Examples, Reader } from '@waypost/openapi';
import type { Settings } from './settings.js';

const APP = { appName: 'shop', appVersion: '4.3.0' };
const ORDERS = { messageType: 'OrderPlacedEvent', messageTypeVersion: '1.1.0', topic: 'orders', role: 'PRODUCER' };
const STOCK = { ...ORDERS, messageType: 'ReserveStockCommand', messageTypeVersion: '2.0.0', topic: 'stock-requests' };

/** The shop as `examples/landscape.yaml` has it in TEST. */
export function examplesFor({ messagecontract: { environments, registry } }: Settings): (reader: Reader) => Examples {
  // Anybody can read a description, so it names a registry in a local folder, but never a git server.
  const folder = registry.allowedUrls.find(({ scheme }) => scheme === 'file')?.remote;
  return (reader) => {
    const registryUrl = (reader === 'page' ? folder : undefined) ?? 'https://git.example.org/message-types.git';
    return {
      parameters: {
        ...APP,
        ...ORDERS,
        environment: environments.includes('TEST') ? 'TEST' : (environments[0] ?? 'TEST'),
        packageName: 'org.example.messagetype.shop:order-placed-event',
        currentValue: '1.0.0',
        to: '1.1.0',
        preset: 'app-specific.json',
      },
      bodies: {
        uploadContracts: { contracts: [ORDERS, STOCK].map((contract) => ({ ...contract, registryUrl })) },
        planRelease: { apps: [APP] },
        waiveFindings: { reason: 'The warehouse is stopped until its own update is deployed.' },
      },
    };
  };
}
