import type { IncomingMessage } from 'node:http';
import { CallerKey } from '@waypost/concurrency';
import { claimAt, type ClaimPath } from './claim-pointer.js';

/** Who sent a request, with only the roles that the token's issuer is entitled to give. */
export class Caller {
  readonly key: CallerKey;

  private constructor(
    private readonly systemName: string,
    readonly subject: string,
    readonly userRoles: readonly string[],
    private readonly partnerRoles: ReadonlyMap<string, readonly string[]>,
  ) {
    this.key = CallerKey.client(subject);
  }

  static ofOwnIssuer(systemName: string, claims: Record<string, unknown>, rolesClaim: ClaimPath): Caller {
    return new Caller(systemName, subjectOf(claims), rolesIn(claimAt(rolesClaim, claims)), new Map());
  }

  static ofGateway(systemName: string, claims: Record<string, unknown>, rolesClaim: ClaimPath): Caller {
    const bproles = claimAt(rolesClaim, claims);
    const entries =
      typeof bproles === 'object' && bproles !== null && !Array.isArray(bproles) ? Object.entries(bproles) : [];
    return new Caller(
      systemName,
      subjectOf(claims),
      [],
      new Map(entries.map(([bpId, roles]) => [bpId, rolesIn(roles)])),
    );
  }

  roleName(permission: string): string {
    return `${this.systemName}_@${permission}`;
  }

  rolesFor(bpId: string): readonly string[] {
    return this.partnerRoles.get(bpId) ?? [];
  }
}

/** The caller of a route that has a bearer guard. */
export function callerOf({ user }: IncomingMessage & { user?: unknown }): Caller {
  if (user instanceof Caller) return user;
  throw new Error('The route has no bearer guard.');
}

function subjectOf({ sub }: Record<string, unknown>): string {
  return typeof sub === 'string' ? sub : '';
}

function rolesIn(claim: unknown): string[] {
  return Array.isArray(claim) ? claim.filter((role) => typeof role === 'string') : [];
}
