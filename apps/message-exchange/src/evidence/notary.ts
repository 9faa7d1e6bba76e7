import { createPublicKey, type KeyObject } from 'node:crypto';
import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { SETTINGS } from '@waypost/service';
import { calculateJwkThumbprint, CompactSign, exportJWK, type JWK } from 'jose';
import { problem } from '../problems.js';
import type { Settings } from '../settings.js';

const ALGORITHM = 'ES256';

/** Signs the exchange's statements about messages, and publishes the keys that verify them. */
@Injectable()
export class Notary implements OnModuleInit {
  private readonly settings: Settings['messageexchange']['evidence'];
  /** The first one belongs to the key that signs. */
  private published: JWK[] = [];

  constructor(@Inject(SETTINGS) { messageexchange }: Settings) {
    this.settings = messageexchange.evidence;
  }

  async onModuleInit(): Promise<void> {
    const { keyFile, retiredKeyFiles } = this.settings;
    if (!keyFile) return;
    const keys = await Promise.all([createPublicKey(keyFile), ...retiredKeyFiles].map(jwkOf));
    this.published = [...new Map(keys.map((key) => [key.kid, key])).values()];
  }

  keySet(): { keys: JWK[] } {
    this.signingKey();
    return { keys: this.published };
  }

  /** Gives a compact JWS of what `statement` finds, which is not asked while there is no key. */
  async sign(statement: () => Promise<object>): Promise<string> {
    const key = this.signingKey();
    const payload = { ...(await statement()), iat: Math.floor(Date.now() / 1000) };
    return new CompactSign(Buffer.from(JSON.stringify(payload)))
      .setProtectedHeader({ alg: ALGORITHM, kid: this.published[0]?.kid })
      .sign(key);
  }

  private signingKey(): KeyObject {
    if (!this.settings.keyFile) throw problem('EVIDENCE_OFF');
    return this.settings.keyFile;
  }
}

/** A key's id is its thumbprint, so it is the same on every replica and needs no setting. */
async function jwkOf(key: KeyObject): Promise<JWK> {
  const jwk = await exportJWK(key);
  return { ...jwk, kid: await calculateJwkThumbprint(jwk), alg: ALGORITHM, use: 'sig' };
}
