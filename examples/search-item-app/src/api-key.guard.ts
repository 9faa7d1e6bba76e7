import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { Injectable, type CanActivate, type ExecutionContext } from '@nestjs/common';

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

/** The application's own authentication. The library asks only that it leaves the roles in `request.user`. */
@Injectable()
export class ApiKeyGuard implements CanActivate {
  canActivate(context: ExecutionContext): boolean {
    const request = context.switchToHttp().getRequest<IncomingMessage & { user?: object }>();
    const [key, given] = [process.env.API_KEY, request.headers['x-api-key']];
    if (key && typeof given === 'string' && timingSafeEqual(digest(key), digest(given)))
      request.user = { userroles: ['searchitem:read'] };
    return true;
  }
}
