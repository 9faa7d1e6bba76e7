import { generateKeyPairSync, randomUUID, sign, type KeyObject } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { atStop, freePort } from '@waypost/local-stack';

interface KeyPair {
  kid: string;
  publicKey: KeyObject;
  privateKey: KeyObject;
}

const newKey = (): KeyPair => ({ kid: randomUUID(), ...generateKeyPairSync('rsa', { modulusLength: 2048 }) });
const encode = (part: object): string => Buffer.from(JSON.stringify(part)).toString('base64url');

/** An issuer that signs whatever it is asked to, wrong tokens included. */
export class TestIssuer {
  down = false;
  keyRequests = 0;
  private key = newKey();

  private constructor(readonly url: string) {}

  static async start(): Promise<TestIssuer> {
    const port = await freePort();
    const issuer = new TestIssuer(`http://127.0.0.1:${port}`);
    const server = createServer((request, response) => {
      response.writeHead(issuer.down ? 503 : 200).end(JSON.stringify(issuer.documentAt(request.url)));
    });
    await once(server.listen(port, '127.0.0.1'), 'listening');
    atStop(() => server.close().closeAllConnections());
    return issuer;
  }

  /** Replaces the key. */
  rotate(): void {
    this.key = newKey();
  }

  /** The value of an `authorization` header. */
  bearer(claims: object, header: object = {}): string {
    const payload = { iss: this.url, sub: 'test', exp: Math.floor(Date.now() / 1000) + 7200, ...claims };
    const content = `${encode({ alg: 'RS256', kid: this.key.kid, ...header })}.${encode(payload)}`;
    return `Bearer ${content}.${sign('sha256', Buffer.from(content), this.key.privateKey).toString('base64url')}`;
  }

  private documentAt(path?: string): object {
    if (path !== '/keys') return { issuer: this.url, jwks_uri: `${this.url}/keys` };
    this.keyRequests++;
    return { keys: [{ kty: 'unheard-of' }, { ...this.key.publicKey.export({ format: 'jwk' }), kid: this.key.kid }] };
  }
}
