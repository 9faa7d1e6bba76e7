import { createPublicKey, type KeyObject } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { commonProblem } from '@waypost/problems';
import { log } from '@waypost/service';
import type { JWSHeaderParameters } from 'jose';
import { z } from 'zod';
import type { IssuerSettings } from './bearer-settings.js';

const REFRESH_MS = 60_000;
/** Made-up key ids cannot make the service call the issuer more often than this. */
const MIN_FETCH_GAP_MS = 1000;
const FETCH_TIMEOUT_MS = 5000;
const MAX_DOCUMENT_BYTES = 1_000_000;
const MIN_RSA_BITS = 2048;

const discoveryDocument = z.object({ issuer: z.string(), jwks_uri: z.url({ protocol: /^https?$/ }) });
const member = z.string().nullish();
const jwk = z.looseObject({ kty: z.string(), kid: member, x5t: member, use: member, alg: member });
const jwkSet = z.object({ keys: z.array(z.unknown()) });

interface SigningKey extends Pick<z.output<typeof jwk>, 'kid' | 'x5t' | 'alg'> {
  key: KeyObject;
}

/** An issuer's public keys. They follow its rotation, and stay as they are while it cannot be reached. */
export class KeySet {
  private keys: SigningKey[] = [];
  private malformed = 0;
  private fetchedAt = -Infinity;
  private pending?: Promise<void>;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly settings: IssuerSettings,
    private readonly onWithdrawal: () => void,
  ) {}

  async keyFor(header: JWSHeaderParameters): Promise<KeyObject | undefined> {
    const known = this.find(header);
    if (known) return known;
    this.timer ??= setInterval(() => void this.refresh().catch(() => undefined), REFRESH_MS).unref();
    try {
      await this.refresh();
    } catch (error) {
      throw commonProblem('ISSUER_UNAVAILABLE', undefined, { cause: error });
    }
    return this.find(header, true);
  }

  /** A thumbprint that no key has may be that of a new key, so the only key stands in for it only in a fresh set. */
  private find({ kid, x5t, alg = '' }: JWSHeaderParameters, isFresh = false): KeyObject | undefined {
    const type = alg.startsWith('ES') ? 'ec' : 'rsa';
    const fitting = this.keys.filter((key) => key.key.asymmetricKeyType === type && (key.alg ?? alg) === alg);
    if (kid !== undefined) return fitting.find((key) => key.kid === kid)?.key;
    // AD FS names a key by the thumbprint of its certificate.
    const named = x5t === undefined ? undefined : fitting.find((key) => [key.x5t, key.kid].includes(x5t));
    if (named || (x5t !== undefined && !isFresh && fitting.some((key) => key.x5t))) return named?.key;
    return fitting.length === 1 ? fitting[0]?.key : undefined;
  }

  private refresh(): Promise<void> {
    this.pending ??= this.fetchKeys().finally(() => (this.pending = undefined));
    return this.pending;
  }

  private async fetchKeys(): Promise<void> {
    await sleep(Math.max(0, this.fetchedAt + MIN_FETCH_GAP_MS - performance.now()));
    this.fetchedAt = performance.now();
    try {
      const { keys } = jwkSet.parse(await fetchJson(this.settings.jwkSetUri ?? (await this.discover())));
      const before = this.keys;
      const read = keys.map(signingKeyOf);
      this.keys = read.filter((key) => typeof key === 'object');
      const malformed = read.filter((key) => key === 'malformed').length;
      if (malformed > this.malformed)
        log.warn({ issuer: this.settings.issuer, malformed }, "some of an issuer's keys are malformed");
      this.malformed = malformed;
      if (before.some((old) => !this.keys.some(({ key }) => key.equals(old.key)))) this.onWithdrawal();
    } catch (error) {
      log.warn({ err: error, issuer: this.settings.issuer }, "an issuer's keys cannot be fetched");
      throw error;
    }
  }

  private async discover(): Promise<string> {
    const { issuer } = this.settings;
    const document = discoveryDocument.parse(
      await fetchJson(`${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`),
    );
    if (document.issuer !== issuer) throw new Error(`The discovery document is that of ${document.issuer}.`);
    return document.jwks_uri;
  }
}

/** A key that is weak, symmetric, unknown in kind or not for signatures is unfit. No key spoils the others. */
function signingKeyOf(given: unknown): SigningKey | 'unfit' | 'malformed' {
  try {
    const { kid, x5t, alg, use, ...material } = jwk.parse(given);
    if (!['RSA', 'EC'].includes(material.kty) || (use ?? 'sig') !== 'sig') return 'unfit';
    const key = createPublicKey({ key: material, format: 'jwk' });
    return (key.asymmetricKeyDetails?.modulusLength ?? MIN_RSA_BITS) >= MIN_RSA_BITS ? { kid, x5t, alg, key } : 'unfit';
  } catch {
    return 'malformed';
  }
}

async function fetchJson(url: string): Promise<unknown> {
  const response = await fetch(url, { signal: AbortSignal.timeout(FETCH_TIMEOUT_MS) });
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    if ((size += chunk.length) > MAX_DOCUMENT_BYTES) throw new Error(`${url} is over ${MAX_DOCUMENT_BYTES} bytes.`);
    chunks.push(chunk);
  }
  if (!response.ok) throw new Error(`${url} answered ${response.status}.`);
  return JSON.parse(new TextDecoder().decode(Buffer.concat(chunks)));
}
