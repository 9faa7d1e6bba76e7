import { createHash, createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { section, text } from '@waypost/settings';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { BcryptThread } from './bcrypt-thread.js';

const BCRYPT = /^(?:\{bcrypt\})?(\$2[aby]\$(?:0[4-9]|[12]\d|3[01])\$[./A-Za-z\d]{53})$/;
const PLAIN = '{noop}';
/** Names that no user has wait in one queue, so that invented ones cannot crowd out the users. */
const UNKNOWN_NAMES = ':';

const password = text()
  .refine((given) => BCRYPT.test(given) || given.startsWith(PLAIN) || !/^(\{\w+\}|\$\w+\$)/.test(given), {
    error: `looks like a hash but is no bcrypt hash; put ${PLAIN} before a plain password that starts like this`,
  })
  .refine((given) => /^[^:]/.test(plainOf(given)), 'must not be empty or start with a colon');

const user = z.object({ username: text().regex(/^[^:]+$/, 'must not hold a colon'), password });
const users = z.array(user).default([]);
const uploaders = z.array(user.extend({ apps: z.array(text().trim()).optional() })).default([]);

export const userSettings = section({
  readUsers: users.describe(
    'Users who may only read, as a list of `{username, password}`. A password is plain text or a bcrypt hash. Put `{noop}` before plain text that looks like a hash.',
  ),
  uploadContractUsers: uploaders.describe(
    'Users who may also upload contracts, and reserve and record deployments. A user with `apps`, a list of names in which `*` stands for any text, gets 403 for every other app.',
  ),
  writeUsers: users.describe('Users who may do everything, as a list of `{username, password}`.'),
});
export type UserSettings = z.output<typeof userSettings>;

/** Each includes those before it. */
export const ACCESS_LEVELS = ['read', 'upload', 'write'] as const;
export type Access = (typeof ACCESS_LEVELS)[number];

export interface Account {
  username: string;
  access: Access;
  /** The apps for which it may upload, where `*` stands for any text. Without the list, it is all of them. */
  apps?: string[];
}

export function mayUploadFor({ apps }: Account, appName: string): boolean {
  const literal = (part: string): string => part.replace(/[^\w]/g, '\\$&');
  return apps?.some((app) => new RegExp(`^${app.split('*').map(literal).join('.*')}$`, 's').test(appName)) ?? true;
}

interface User extends Account {
  password: string;
  /** A keyed digest of the password that last matched the hash, which spares bcrypt on every later request. */
  matched?: Buffer;
}

export class Users {
  private readonly users: User[];
  private readonly digestKey = randomBytes(32);
  private readonly bcrypt = new BcryptThread();
  /** By a keyed digest, so that clients who repeat one wrong password, or start with the right one, cost one check. */
  private readonly checks = new LRUCache<string, Promise<boolean>>({ max: 1000 });

  constructor({ readUsers, uploadContractUsers, writeUsers }: UserSettings) {
    const having = (access: Access, list: UserSettings['readUsers']): User[] =>
      list.map((user) => ({ ...user, access }));
    this.users = [
      ...having('write', writeUsers),
      ...having('upload', uploadContractUsers),
      ...having('read', readUsers),
    ];
  }

  /** Of the accounts that have these credentials, the one that may do most. */
  async accountOf(username: string, password: string): Promise<Account | undefined> {
    const named = this.users.filter((user) => equalInConstantTime(user.username, username));
    for (const user of named) {
      if (await this.matches(user, password)) return { username, access: user.access, apps: user.apps };
    }
    // An unknown name takes as long to refuse as a wrong password.
    const decoy = this.users.find((user) => BCRYPT.test(user.password)) ?? this.users[0];
    if (named.length === 0 && decoy)
      await this.matches({ ...decoy, username, matched: undefined }, password, UNKNOWN_NAMES);
    return undefined;
  }

  private async matches(user: User, password: string, queue = user.username): Promise<boolean> {
    const hash = BCRYPT.exec(user.password)?.[1];
    if (!hash) return equalInConstantTime(plainOf(user.password), password);
    const digest = createHmac('sha256', this.digestKey).update(password).digest();
    if (user.matched && timingSafeEqual(user.matched, digest)) return true;
    const key = `${digest.toString('base64')} ${hash} ${user.username}`;
    const check = this.checks.get(key) ?? this.bcrypt.compare(queue, password, hash);
    this.checks.set(key, check);
    const right = await check.catch((error: unknown) => {
      this.checks.delete(key);
      throw error;
    });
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
