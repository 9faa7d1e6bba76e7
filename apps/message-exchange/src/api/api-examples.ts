import type { Examples, Reader } from '@waypost/openapi';
import { TUS_VERSION } from './partner/resumable.requests.js';

const YEAR_MS = 365 * 86_400_000;
/** An inbound and an outbound message can have the same id, so one id serves every route. */
const MESSAGE_ID = '3f2b8c1e-5d47-4a09-9c63-7e1a2b4d6f80';
const PARTNER = 'acme';

/** `uploadId` has no example, since only the exchange can make one. */
export function examplesFor(mediaTypes: string[]): (reader: Reader) => Examples {
  return (reader) => {
    // A generator's description must not change from day to day, and the page's example must lie in the future.
    const day = reader === 'page' ? new Date(Date.now() + YEAR_MS).toJSON().slice(0, 10) : '2030-01-31';
    const extension = { until: `${day}T00:00:00Z` };
    return {
      parameters: {
        'bp-id': PARTNER,
        bpId: PARTNER,
        messageId: MESSAGE_ID,
        lastMessageId: MESSAGE_ID,
        'message-type': 'invoice',
        topicName: 'invoices',
        direction: 'outbound',
        'tus-resumable': TUS_VERSION,
        'message-id': 'b7d90a42-16ce-4f35-8a7b-0c5e9d3f1a26',
        'upload-length': '<invoice/>'.length,
        'upload-metadata': `filetype ${btoa(mediaTypes[0] ?? '')}`,
        'upload-offset': 0,
      },
      bodies: {
        answer: { outcome: 'ACKNOWLEDGED' },
        extendOutbound: extension,
        extendInbound: extension,
        redeliver: { messageId: '9a64e0d5-2b81-4c7f-b3d2-58f1c6a7e094' },
        setPartner: { name: 'Acme Ltd', contact: 'edi@acme.example' },
        restore: { at: '2026-01-31T08:00:00Z', action: 'DESCRIBED', subject: 'operator', bpId: PARTNER },
      },
    };
  };
}
