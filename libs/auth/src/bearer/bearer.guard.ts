import { applyDecorators, type CanActivate, type ExecutionContext } from '@nestjs/common';
import { AuthGuard } from '@nestjs/passport';
import { ApiBearerAuth } from '@nestjs/swagger';
import { headerText } from '@waypost/http';
import { commonProblem, invalidRequest, Problem } from '@waypost/problems';
import { GuardedBy } from '@waypost/service';
import type { Request } from 'express';
import { Caller } from './caller.js';
import { verifiedTokens } from './verified-tokens.js';

/** The end of a role's name, after `<system>_@`. */
export type Permission = `${'b2bmessagein' | 'b2bmessageout' | 'b2boperations' | 'searchitem'}_#${'read' | 'write'}`;

type Authorize = (caller: Caller, request: Request) => void;

class BearerGuard extends AuthGuard('bearer') {
  constructor(private readonly authorize: Authorize) {
    super();
  }

  override canActivate(context: ExecutionContext): ReturnType<CanActivate['canActivate']> {
    const request = context.getArgByIndex<Request>(0);
    const caller = verifiedTokens.callerOf(request.headers.authorization);
    if (!caller) return super.canActivate(context);
    this.admit(caller, request);
    return true;
  }

  override handleRequest<User>(error: unknown, user: User, reason: unknown, context: ExecutionContext): User {
    const request = context.getArgByIndex<Request>(0);
    if (error instanceof Error) throw error;
    if (!(user instanceof Caller)) throw reason instanceof Problem ? reason : unauthorized(request, reason);
    this.admit(user, request);
    return user;
  }

  private admit(caller: Caller, request: Request): void {
    // This comes first, since the log must name a caller that is refused too.
    request.user = caller;
    this.authorize(caller, request);
  }
}

/** Any valid token, for a route that checks roles itself. */
export function RequireToken(): MethodDecorator & ClassDecorator {
  return guarded(() => undefined);
}

interface UserRoleOptions {
  /** Refuses a missing `bp-id` header first. */
  bpId?: boolean;
  /** The whole name of another role that will do. */
  or?: string;
}

/** A role in the roles claim of the system's own issuer. Of several, any one will do. */
export function RequireUserRole(
  permissions: Permission | Permission[],
  { bpId, or }: UserRoleOptions = {},
): MethodDecorator {
  return guarded((caller, request) => {
    if (bpId) bpIdOf(request);
    if (or === undefined || !caller.userRoles.includes(or)) requireUserRole(caller, [permissions].flat());
  });
}

export function requireUserRole(caller: Caller, anyOf: Permission[]): void {
  const roles = anyOf.map((permission) => caller.roleName(permission));
  if (!roles.some((role) => caller.userRoles.includes(role)))
    throw commonProblem('FORBIDDEN', `The token lacks the user role ${roles.join(' or ')}.`);
}

/** A role in the roles claim of the gateway, for the partner that the `bp-id` header names. */
export function RequirePartnerRole(permission: Permission): MethodDecorator {
  return guarded((caller, request) => {
    const role = caller.roleName(permission);
    if (!caller.rolesFor(bpIdOf(request)).includes(role)) {
      throw commonProblem('FORBIDDEN', `The token lacks the role ${role} for the partner in header bp-id.`);
    }
  });
}

function guarded(authorize: Authorize): MethodDecorator & ClassDecorator {
  return applyDecorators(GuardedBy(new BearerGuard(authorize)), ApiBearerAuth());
}

function bpIdOf(request: Request): string {
  const bpId = headerText(request, 'bp-id');
  if (!bpId) throw invalidRequest('Header bp-id is required.');
  return bpId;
}

function unauthorized({ headers }: Request, reason: unknown): Problem {
  const refuse = (detail: string, challenge: string): Problem => {
    return commonProblem('UNAUTHORIZED', detail, { headers: { 'www-authenticate': challenge } });
  };
  if (!/^bearer +\S/i.test(headers.authorization ?? ''))
    return refuse('Header authorization must hold a bearer token.', 'Bearer');
  const why = reason instanceof Error && !(reason instanceof SyntaxError) ? reason.message : 'it is malformed';
  return refuse(`The token in header authorization is not valid: ${why}.`, 'Bearer error="invalid_token"');
}
