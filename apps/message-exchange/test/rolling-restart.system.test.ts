import { randomBytes, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '@waypost/testing';
import { idsIn, partnerOf, sha256, startExchange } from './exchange.js';

test('while two replicas restart in turn under load, a client that retries sees no loss and no 500', async () => {
  const one = await startExchange();
  const replicas = [one, await startExchange(one.shared)];
  const clients = replicas.map((replica) => partnerOf(replica, 'rolling'));
  const [sent, received, statuses] = [new Map(), [], new Set()];
  let [turn, writing] = [0, true];

  async function retrying(call) {
    for (;;) {
      const answer = await call(clients[turn++ % 2]).catch(() => undefined);
      if (answer) statuses.add(answer.status);
      if (answer && answer.status < 500) return answer;
      await sleep(10);
    }
  }
  const writers = Array.from({ length: 4 }, async () => {
    while (writing) {
      const [id, payload] = [randomUUID(), randomBytes(turn % 7 ? 100 : 200_000)];
      sent.set(id, sha256(payload));
      await retrying((client) => client.publish(id, payload));
      await sleep(10);
    }
  });
  const reader = (async () => {
    while (writing || received.length < sent.size) {
      const page = await retrying((client) =>
        client.poll({ query: { lastMessageId: received.at(-1)?.[0] }, headers: { prefer: 'wait=1' } }),
      );
      for (const id of idsIn(page))
        received.push([id, sha256((await retrying((client) => client.download(id))).bytes)]);
    }
  })();

  for (const replica of replicas) {
    const before = sent.size;
    await eventually('there is traffic', () => sent.size > before + 50);
    expect(await replica.program.stop()).toBe(0);
    await replica.start();
  }
  writing = false;
  await Promise.all([...writers, reader]);
  expect([received.sort(), [...statuses].sort()]).toEqual([[...sent].sort(), [200, 201]]);
});
