import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { setImmediate as nextRound } from 'node:timers/promises';
import { invalidRequest } from './catalogue.js';
import { sendProblem } from './send-problem.js';

const MIB = 1_048_576;

test('a refused body is read one mebibyte a turn, and a client that sends all of it first gets the answer', async () => {
  const readAtTurns = [];
  const server = createServer((request, response) =>
    sendProblem(request, response, invalidRequest('No.'), async () => {
      // A body that went on flowing would be read to its end in these rounds.
      for (let round = 0; round < 200; round++) await nextRound();
      readAtTurns.push(Math.floor(request.socket.bytesRead / MIB));
    }),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const socket = connect(server.address().port, '127.0.0.1');
  socket.write(`PUT / HTTP/1.1\r\nhost: a\r\ncontent-length: ${5.9e6}\r\n\r\n`);
  await new Promise((resolve) => socket.write(Buffer.alloc(5.9e6), resolve));
  const answer = await text(socket).finally(() => server.close());
  expect(answer).toMatch(/^HTTP\/1.1 400.*"detail":"No."/s);
  expect(readAtTurns).toEqual([0, 1, 2, 3, 4, 5]);
});
