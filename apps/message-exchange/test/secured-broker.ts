import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { createServer } from 'node:tls';
import { atStop, freePort } from '@waypost/testing';

const [METADATA, SASL_HANDSHAKE, API_VERSIONS, SASL_AUTHENTICATE] = [3, 17, 18, 36];
const int32 = (value) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');
const framed = (...parts) => Buffer.concat([int32(Buffer.concat(parts).length), ...parts]);

function onFrames(socket, handle) {
  let pending = Buffer.alloc(0);
  socket.on('data', (data) => {
    pending = Buffer.concat([pending, data]);
    while (pending.length >= 4 && pending.length >= 4 + pending.readInt32BE()) {
      const end = 4 + pending.readInt32BE();
      handle(pending.subarray(4, end));
      pending = pending.subarray(end);
    }
  });
}

/** The mock cluster knows neither TLS nor SASL, so this adds both in front of it, and records who logs in. */
export async function startSecuredBroker(address, { certFile, keyFile }) {
  const [port, mockPort, logins] = [await freePort(), Number(address.split(':')[1]), new Set()];
  const cert = readFileSync(certFile);
  const server = createServer({ cert, ca: cert, key: readFileSync(keyFile), requestCert: true }, (client) => {
    const mock = connect(mockPort, '127.0.0.1');
    const keys = new Map();
    for (const socket of [client, mock])
      socket.on('error', () => undefined).on('close', () => [client, mock].forEach((end) => end.destroy()));
    onFrames(client, (request) => {
      const [key, correlation] = [request.readInt16BE(), request.subarray(4, 8)];
      keys.set(correlation.readInt32BE(), key);
      if (key === SASL_HANDSHAKE) return client.write(framed(correlation, Buffer.from('\0\0\0\0\0\x01\0\x05PLAIN')));
      if (key !== SASL_AUTHENTICATE) return mock.write(framed(request));
      logins.add(request.subarray(14 + request.readInt16BE(8)).toString());
      return client.write(framed(correlation, Buffer.from('0000ffff00000000', 'hex')));
    });
    onFrames(mock, (reply) => {
      const key = keys.get(reply.readInt32BE());
      if (key === METADATA) reply.writeInt32BE(port, reply.indexOf(int32(mockPort)));
      if (key !== API_VERSIONS) return client.write(framed(reply));
      const sasl = Buffer.from('001100000001002400000000', 'hex');
      return client.write(framed(reply.subarray(0, 6), int32(reply.readInt32BE(6) + 2), sasl, reply.subarray(10)));
    });
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  atStop(() => server.close());
  return { address: `127.0.0.1:${port}`, logins };
}
