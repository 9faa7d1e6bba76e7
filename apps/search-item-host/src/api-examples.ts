import type { Examples } from '@waypost/openapi';
import { RECEIVED_MESSAGE_TYPE } from './index-types/index-type.js';
import type { Settings } from './settings.js';

const ID = '2041';
const order = (name: string): object => ({ customer: { name }, lines: [{ price: 90.25, quantity: 2 }] });

/** An index's `name` has no example, since the host makes it up. */
export function examplesFor({ searchitem: { indexTypes } }: Settings): Examples {
  const type = indexTypes.find(({ originType }) => originType !== RECEIVED_MESSAGE_TYPE)?.originType ?? 'Order';
  return {
    parameters: { type, index_type: type, id: ID, origin_id: ID },
    bodies: {
      writeObject: { version: '1', object: order('Acme') },
      writeObjects: { objects: [{ id: '2042', version: '1', object: order('Globex') }] },
    },
  };
}
