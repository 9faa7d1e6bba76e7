import { isUtf8 } from 'node:buffer';
import { PassportStrategy } from '@nestjs/passport';
import type { Request } from 'express';
import { BasicStrategy as HttpBasic } from 'passport-http';
import type { Account, Users } from './users.js';

export class BasicStrategy extends PassportStrategy(HttpBasic, 'basic') {
  constructor(private readonly users: Users) {
    super({ passReqToCallback: true });
  }

  /** passport-http cuts a password at its first colon and knows only UTF-8, so the credentials are decoded again. */
  async validate({ headers }: Request): Promise<Account | false> {
    const bytes = Buffer.from(/^basic (\S+)$/i.exec(headers.authorization ?? '')?.[1] ?? '', 'base64');
    const [username = '', ...password] = bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1').split(':');
    return (await this.users.accountOf(username, password.join(':'))) ?? false;
  }
}
