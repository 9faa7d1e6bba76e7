import { createHash, createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { section, text } from '@waypost/settings';
import { compare } from 'bcryptjs';
import { z } from 'zod';

const BCRYPT = /^(?:\{bcrypt\})?(\$2[aby]\$(?:0[4-9]|[12]\d|3[01])\$[./A-Za-z\d]{53})$/;
const PLAIN = '{noop}';

const password = text()
  .refine((given) => BCRYPT.test(given) || given.startsWith(PLAIN) || !/^(\{\w+\}|\$\w+\$)/.test(given), {
    error: `looks like a hash but is no bcrypt hash; put ${PLAIN} before a plain password that starts like this`,
  })
  .refine((given) => /^[^:]/.test(plainOf(given)), 'must not be empty or start with a colon');

const users = z.array(z.object({ username: text().regex(/^[^:]+$/, 'must not hold a colon'), password })).default([]);

export const userSettings = section({ readUsers: users, uploadContractUsers: users, writeUsers: users });
export type UserSettings = z.output<typeof userSettings>;

/** Each includes those before it. */
export const ACCESS_LEVELS = ['read', 'upload', 'write'] as const;
export type Access = (typeof ACCESS_LEVELS)[number];

interface User {
  username: string;
  password: string;
  access: Access;
  /** A keyed digest of the password that last matched the hash, which spares bcrypt on every later request. */
  matched?: Buffer;
}

export class Users {
  private readonly users: User[];
  private readonly digestKey = randomBytes(32);

  constructor({ readUsers, uploadContractUsers, writeUsers }: UserSettings) {
    const having = (access: Access, list: UserSettings['readUsers']): User[] =>
      list.map((user) => ({ ...user, access }));
    this.users = [
      ...having('write', writeUsers),
      ...having('upload', uploadContractUsers),
      ...having('read', readUsers),
    ];
  }

  /** The most that these credentials allow. */
  async accessOf(username: string, password: string): Promise<Access | undefined> {
    const named = this.users.filter((user) => equalInConstantTime(user.username, username));
    for (const user of named) if (await this.matches(user, password)) return user.access;
    // An unknown name takes as long to refuse as a wrong password.
    const decoy = this.users.find((user) => BCRYPT.test(user.password)) ?? this.users[0];
    if (named.length === 0 && decoy) await this.matches({ ...decoy, matched: undefined }, password);
    return undefined;
  }

  private async matches(user: User, password: string): Promise<boolean> {
    const hash = BCRYPT.exec(user.password)?.[1];
    if (!hash) return equalInConstantTime(plainOf(user.password), password);
    const digest = createHmac('sha256', this.digestKey).update(password).digest();
    if (user.matched && timingSafeEqual(user.matched, digest)) return true;
    const right = await compare(password, hash);
    if (right) user.matched = digest;
    return right;
  }
}

function plainOf(password: string): string {
  return password.startsWith(PLAIN) ? password.slice(PLAIN.length) : password;
}

function equalInConstantTime(one: string, other: string): boolean {
  return timingSafeEqual(createHash('sha256').update(one).digest(), createHash('sha256').update(other).digest());
}
