import type { Schema } from '@waypost/avro';
import { Comparisons } from '../src/gate/comparisons.js';

const record = (fullName, fields): Schema => ({
  type: 'record',
  fullName,
  simpleName: fullName.split('.').at(-1),
  aliases: [],
  fields: Object.entries(fields).map(([name, type]) => {
    const schema = typeof type === 'string' ? { type: type.replace('?', '') } : type;
    return { name, aliases: [], schema, hasDefault: String(type).endsWith('?') };
  }),
});
const order = (fields, key?) => ({ value: record('shop.Order', fields), key: key && record('shop.Key', key) });
const lines = (fields) => order({ lines: { type: 'array', items: record('shop.Line', fields) } });

/** The versions of a message type, named after what they have. `long` reads `int`, and `string` fits only itself. */
const SCHEMAS = {
  int: order({ id: 'int' }),
  long: order({ id: 'long' }),
  string: order({ id: 'string' }),
  moved: { value: record('other.Order', { id: 'int' }) },
  keyed: order({ id: 'int' }, { a: 'int', b: 'int' }),
  keyedWithNote: order({ id: 'int', note: 'string?' }, { a: 'int?', b: 'int' }),
  widerKey: order({ id: 'int' }, { a: 'int', b: 'int', c: 'int?' }),
  reorderedKey: order({ id: 'int' }, { b: 'int', a: 'int' }),
  lines: lines({ gift: 'boolean' }),
  pricedLines: lines({ gift: 'boolean', price: 'double?' }),
};

/**
 * The contracts in a line such as `shop 1: writes int, reads long on returns`. The topic is `orders` unless it is named.
 * A standing or a basis may come first, as in `reserved added shop 2: writes int`.
 */
function parse(line, traits) {
  const [head, uses] = line.split(':');
  const words = head.split(' ');
  const [appName, appVersion] = words.splice(-2);
  const standing = words.find((word) => ['reserved', 'retired'].includes(word)) ?? 'deployed';
  const basis = words.find((word) => word !== standing) ?? 'uploaded';
  const contracts = [...uses.matchAll(/(reads|writes) (\w+)(?: on ([\w.-]+))?/g)].map(([, verb, version, topic]) => ({
    ...{ appName, appVersion, standing, basis, topic: topic ?? 'orders' },
    ...{ role: verb === 'reads' ? 'CONSUMER' : 'PRODUCER', messageType: 'Order', typeKey: 'order', isCommand: false },
    ...{ messageTypeVersion: version, schema: SCHEMAS[version], valueHash: version, keyHash: null, ...traits },
  }));
  return { appName, appVersion, standing, contracts };
}

export function applicantOf(line, traits = {}) {
  const { appName, appVersion, contracts } = parse(line, traits);
  return { appName, appVersion, own: contracts, appHasUploads: true };
}

export function situationOf(given, traits = {}) {
  const runs = given.map((line) => parse(line, traits));
  const reservations = runs.filter(({ standing }) => standing === 'reserved');
  const contracts = runs.flatMap((run) => run.contracts);
  return { environment: 'PROD', wasEverDeployedTo: true, contracts, reservations };
}

export function rulesOf({ strict = true, baseline = false, javaAvroVersion = undefined } = {}) {
  return { strict, baseline, comparisons: new Comparisons({ javaAvroVersion }) };
}
