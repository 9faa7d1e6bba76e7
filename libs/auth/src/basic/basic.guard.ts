import { applyDecorators, createParamDecorator, type ExecutionContext } from '@nestjs/common';
import { AuthGuard } from '@nestjs/passport';
import { ApiBasicAuth } from '@nestjs/swagger';
import { commonProblem } from '@waypost/problems';
import { GuardedBy } from '@waypost/service';
import { ACCESS_LEVELS, mayUploadFor, type Access, type Account } from './users.js';

interface BasicRequest {
  user: Account;
  params: { appName?: string };
}

const requestOf = (context: ExecutionContext): BasicRequest => context.switchToHttp().getRequest<BasicRequest>();

class BasicGuard extends AuthGuard('basic') {
  constructor(private readonly needed: Access) {
    super();
  }

  override async canActivate(context: ExecutionContext): Promise<boolean> {
    await super.canActivate(context);
    const { user, params } = requestOf(context);
    if (ACCESS_LEVELS.indexOf(user.access) < ACCESS_LEVELS.indexOf(this.needed))
      throw commonProblem('FORBIDDEN', `This needs a user who may ${this.needed}.`);
    if (this.needed === 'upload' && !mayUploadFor(user, params.appName?.trim() ?? ''))
      throw commonProblem('FORBIDDEN', `This user may upload only for these apps: ${user.apps?.join(', ') ?? ''}.`);
    return true;
  }

  override handleRequest<User>(error: unknown, account: User | false): User {
    if (error instanceof Error) throw error;
    if (account) return account;
    const headers = { 'www-authenticate': 'Basic realm="Waypost", charset="UTF-8"' };
    throw commonProblem('UNAUTHORIZED', "Header authorization must hold a known user's basic credentials.", {
      headers,
    });
  }
}

/** A route that needs `upload` names its app in the path parameter `appName`. */
export function RequireAccess(access: Access): MethodDecorator & ClassDecorator {
  return applyDecorators(GuardedBy(new BasicGuard(access)), ApiBasicAuth());
}

export const Username = createParamDecorator((_: unknown, context) => requestOf(context).user.username);
