import { chownSync, existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';

const NOBODY = 65_534;

/** PostgreSQL refuses to run as root. */
export const POSTGRES_USER = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;

/** Holds what that user could not reach where it would otherwise be, such as under root's home. */
export const HOME_FOR_NOBODY = '/var/lib/waypost';

export function isReachable(folder: string): boolean {
  if (!POSTGRES_USER) return true;
  const real = realpathSync(folder);
  const { mode, uid } = statSync(real);
  return (uid === NOBODY || (mode & 0o001) !== 0) && (real === dirname(real) || isReachable(dirname(real)));
}

/** Makes `path` a folder that the server's user owns, or a link to one, and returns where it really is. */
export function ownedFolder(path: string): string {
  if (!existsSync(path)) {
    rmSync(path, { force: true });
    if (isReachable(dirname(path))) {
      mkdirSync(path, { mode: 0o700 });
    } else {
      mkdirSync(HOME_FOR_NOBODY, { recursive: true, mode: 0o755 });
      symlinkSync(mkdtempSync(join(HOME_FOR_NOBODY, 'data-')), path);
    }
  }
  handOver(path);
  return realpathSync(path);
}

export function handOver(path: string): void {
  if (POSTGRES_USER) chownSync(path, POSTGRES_USER.uid, POSTGRES_USER.gid);
}
