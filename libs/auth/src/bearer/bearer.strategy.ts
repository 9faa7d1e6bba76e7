import type { KeyObject } from 'node:crypto';
import { PassportStrategy } from '@nestjs/passport';
import type { Request } from 'express';
import { decodeJwt, decodeProtectedHeader, type JWTPayload } from 'jose';
import { Strategy, type StrategyOptionsWithRequest } from 'passport-jwt';
import type { IssuerSettings, ResourceServerSettings } from './bearer-settings.js';
import { Caller } from './caller.js';
import type { ClaimPath } from './claim-pointer.js';
import { KeySet } from './key-set.js';
import { verifiedTokens } from './verified-tokens.js';

const SKEW_SECONDS = 30;
const ALGORITHMS: StrategyOptionsWithRequest['algorithms'] = [
  'RS256',
  'RS384',
  'RS512',
  'PS256',
  'PS384',
  'PS512',
  'ES256',
  'ES384',
  'ES512',
];

interface Issuer extends IssuerSettings {
  keys: KeySet;
  callerOf: (claims: JWTPayload, rolesClaim: ClaimPath) => Caller;
}

/** Verifies bearer tokens with passport-jwt, and remembers the good ones. */
export class BearerStrategy extends PassportStrategy(Strategy, 'bearer') {
  private readonly issuers: ReadonlyMap<string | undefined, Issuer>;

  constructor(settings: ResourceServerSettings) {
    const issuers = issuersOf(settings, () => verifiedTokens.clear());
    super({
      passReqToCallback: true,
      jwtFromRequest: ({ headers }: Request) => /^bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1] ?? null,
      algorithms: ALGORITHMS,
      jsonWebTokenOptions: { clockTolerance: SKEW_SECONDS },
      secretOrKeyProvider: (_, token: string, done) => {
        // The types of passport-jwt omit key objects, which it passes on, and which spare parsing the key each time.
        keyFor(token, issuers).then((key) => done(null, key as unknown as Buffer), done);
      },
    });
    this.issuers = issuers;
  }

  validate({ headers: { authorization = '' } }: Request, claims: JWTPayload): Caller | [false, Error] {
    const issuer = this.issuers.get(claims.iss);
    if (!issuer) return [false, new Error('its issuer is not trusted')];
    if (claims.exp === undefined) return [false, new Error('it has no exp claim')];
    if (issuer.audience !== undefined && ![claims.aud].flat().includes(issuer.audience)) {
      return [false, new Error('it is meant for another audience')];
    }
    const caller = issuer.callerOf(claims, issuer.rolesClaim);
    const until = (claims.exp + SKEW_SECONDS) * 1000;
    verifiedTokens.add({ authorization, caller, until });
    return caller;
  }
}

function issuersOf(
  { systemName, authorizationServer, b2bGateway }: ResourceServerSettings,
  onWithdrawal: () => void,
): Map<string | undefined, Issuer> {
  const issuers = new Map<string | undefined, Issuer>();
  const add = (settings: IssuerSettings | undefined, callerOf: Issuer['callerOf']): void => {
    if (settings) issuers.set(settings.issuer, { ...settings, keys: new KeySet(settings, onWithdrawal), callerOf });
  };
  add(authorizationServer, (claims, rolesClaim) => Caller.ofOwnIssuer(systemName, claims, rolesClaim));
  add(b2bGateway, (claims, rolesClaim) => Caller.ofGateway(systemName, claims, rolesClaim));
  return issuers;
}

async function keyFor(token: string, issuers: ReadonlyMap<string | undefined, Issuer>): Promise<KeyObject> {
  const issuer = issuers.get(decodeJwt(token).iss);
  if (!issuer) throw new Error('its issuer is not trusted');
  const header = decodeProtectedHeader(token);
  if (!ALGORITHMS?.some((algorithm) => algorithm === header.alg)) throw new Error('its algorithm is not accepted');
  if (header.crit !== undefined) throw new Error('it has critical header parameters');
  const key = await issuer.keys.keyFor(header);
  if (!key) throw new Error('its key is not among those of its issuer');
  return key;
}
