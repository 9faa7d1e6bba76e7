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
  /** Published beside its own. */
  oddKeys: unknown[] = [{ kty: 'unheard-of' }];
  private key = newKey();
  private earlierKeys: KeyPair[] = [];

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

  /** Replaces the key. With `keepOld`, the old one stays published, as during a planned change. */
  rotate({ keepOld = false } = {}): void {
    this.earlierKeys = keepOld ? [this.key] : [];
    this.key = newKey();
  }

  /** The value of an `authorization` header. */
  bearer(claims: object, header: object = {}): string {
    const payload = { iss: this.url, sub: 'test', exp: Math.floor(Date.now() / 1000) + 7200, ...claims };
    const content = `${encode({ alg: 'RS256', kid: this.key.kid, ...header })}.${encode(payload)}`;
    return `Bearer ${content}.${sign('sha256', Buffer.from(content), this.key.privateKey).toString('base64url')}`;
  }

  /** The header with which AD FS names the present key. */
  thumbprintHeader(): object {
    return { kid: undefined, x5t: `of-${this.key.kid}` };
  }

  private documentAt(path?: string): object {
    if (path !== '/keys') return { issuer: this.url, jwks_uri: `${this.url}/keys` };
    this.keyRequests++;
    const keys = [...this.earlierKeys, this.key].map(({ kid, publicKey }) => ({
      ...publicKey.export({ format: 'jwk' }),
      kid,
      x5t: `of-${kid}`,
    }));
    return { keys: [...this.oddKeys, ...keys] };
  }
}
