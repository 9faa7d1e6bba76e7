import { applyDecorators, UseGuards } from '@nestjs/common';
import { AuthGuard } from '@nestjs/passport';
import { ApiBasicAuth } from '@nestjs/swagger';
import { Problem } from '@waypost/problems';
import { ACCESS_LEVELS, type Access } from './users.js';

class BasicGuard extends AuthGuard('basic') {
  constructor(private readonly needed: Access) {
    super();
  }

  override handleRequest<User>(error: unknown, access: User): User {
    if (error instanceof Error) throw error;
    const level = ACCESS_LEVELS.findIndex((known) => known === access);
    if (level < 0) {
      const headers = { 'www-authenticate': 'Basic realm="Waypost", charset="UTF-8"' };
      throw new Problem(401, 'UNAUTHORIZED', "Header authorization must hold a known user's basic credentials.", {
        headers,
      });
    }
    if (level < ACCESS_LEVELS.indexOf(this.needed))
      throw new Problem(403, 'FORBIDDEN', `This needs a user who may ${this.needed}.`);
    return access;
  }
}

export function RequireAccess(access: Access): MethodDecorator & ClassDecorator {
  return applyDecorators(UseGuards(new BasicGuard(access)), ApiBasicAuth());
}
