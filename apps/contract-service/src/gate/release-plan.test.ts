import { applicantOf, rulesOf, situationOf } from '../../test/situations.js';
import { planRelease } from './release-plan.js';

const RUNNING = ['shop 1: writes int', 'billing 1: reads int'];

/** The order, which must not depend on how the apps are listed. */
async function orderOf(lines, rules, around = RUNNING) {
  const traits = { isCommand: true };
  const orders = [];
  for (const listed of [lines, lines.toReversed()]) {
    const applicants = listed.map((line) => applicantOf(line, traits));
    const { order } = await planRelease(applicants, situationOf(around, traits), rulesOf(rules));
    orders.push(order?.map(({ appName }) => appName));
  }
  expect(orders[0]).toEqual(orders[1]);
  return orders[0];
}

test('a consumer that reads more goes before the producer that writes more', async () => {
  expect(await orderOf(['shop 2: writes long', 'billing 2: reads long'], {})).toEqual(['billing', 'shop']);
});

test('versions that fit each other, and nothing that runs, have no order', async () => {
  expect(await orderOf(['shop 2: writes string', 'billing 2: reads string'], { strict: false })).toBeUndefined();
});

describe('a move of both sides to a new topic', () => {
  const moved = ['shop 2: writes int on fresh', 'billing 2: reads int on fresh'];

  test('has no strict order', async () => {
    expect(await orderOf(moved, { strict: true })).toBeUndefined();
  });

  test('otherwise starts with the producer, so that no command stays unread', async () => {
    expect(await orderOf(moved, { strict: false })).toEqual(['shop', 'billing']);
  });

  test('passes strictly if the consumer reads both', async () => {
    expect(await orderOf([moved[0], 'billing 2: reads int, reads int on fresh'], {})).toEqual(['billing', 'shop']);
  });
});

test("a step leaves its app's other reservation in the backlog", async () => {
  const lines = ['shop 2: writes int', 'audit 1: reads int'];
  const around = [...RUNNING, 'reserved shop 3: writes string'];
  expect([await orderOf(lines, { strict: false }, around), await orderOf(lines, {}, around)]).toEqual([
    ['shop', 'audit'],
    undefined,
  ]);
});
