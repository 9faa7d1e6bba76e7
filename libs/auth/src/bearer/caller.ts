import type { IncomingMessage } from 'node:http';
import { CallerKey } from '@waypost/concurrency';
import { claimAt, type ClaimPath } from './claim-pointer.js';

const LONGEST_NAME = 256;

/** Who sent a request, with only the roles that the token's issuer is entitled to give. */
export class Caller {
  readonly subject: string;
  /** What people call it. */
  readonly name?: string;
  /** Issuers name an application in different claims. */
  readonly clientIds: readonly string[];
  readonly key: CallerKey;

  private constructor(
    private readonly systemName: string,
    private readonly claims: Record<string, unknown>,
    readonly userRoles: readonly string[],
    /** Only a token of the gateway has them. */
    private readonly partnerRoles?: ReadonlyMap<string, readonly string[]>,
  ) {
    this.subject = storable(claims.sub) ?? '';
    this.name = storable(claims.preferred_username) ?? storable(claims.name);
    this.clientIds = stringsIn([claims.sub, claims.client_id, claims.azp]);
    this.key = CallerKey.client(this.subject);
  }

  get isFromGateway(): boolean {
    return this.partnerRoles !== undefined;
  }

  static ofOwnIssuer(systemName: string, claims: Record<string, unknown>, rolesClaim: ClaimPath): Caller {
    return new Caller(systemName, claims, stringsIn(claimAt(rolesClaim, claims)));
  }

  static ofGateway(systemName: string, claims: Record<string, unknown>, rolesClaim: ClaimPath): Caller {
    const bproles = claimAt(rolesClaim, claims);
    const entries =
      typeof bproles === 'object' && bproles !== null && !Array.isArray(bproles) ? Object.entries(bproles) : [];
    return new Caller(systemName, claims, [], new Map(entries.map(([bpId, roles]) => [bpId, stringsIn(roles)])));
  }

  roleName(permission: string): string {
    return `${this.systemName}_@${permission}`;
  }

  hasUserRole(permission: string): boolean {
    return this.userRoles.includes(this.roleName(permission));
  }

  rolesFor(bpId: string): readonly string[] {
    return this.partnerRoles?.get(bpId) ?? [];
  }

  /** The partners for which the gateway has given this role. */
  partnersWith(role: string): string[] {
    return [...(this.partnerRoles?.keys() ?? [])].filter((bpId) => this.rolesFor(bpId).includes(role));
  }

  claim(path: ClaimPath): unknown {
    return claimAt(path, this.claims);
  }
}

/** The caller of a route that has a bearer guard. */
export function callerOf({ user }: IncomingMessage & { user?: unknown }): Caller {
  if (user instanceof Caller) return user;
  throw new Error('The route has no bearer guard.');
}

/** A claim as PostgreSQL can hold it. */
function storable(claim: unknown): string | undefined {
  return typeof claim === 'string' && claim !== ''
    ? claim.slice(0, LONGEST_NAME).replace(/[\p{Cc}\p{Cs}]/gu, '\ufffd')
    : undefined;
}

/** AD FS gives a list of one as that one string. */
function stringsIn(claim: unknown): string[] {
  return [claim].flat().filter((role) => typeof role === 'string');
}
