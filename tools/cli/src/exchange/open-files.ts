import { constants, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { basename, dirname } from 'node:path';

/** The names in a folder that a process has open for writing. Only Linux tells, and only of the user's own processes. */
export function openForWriting(realFolder: string): Set<string> {
  const names = new Set<string>();
  for (const pid of orNothing(() => readdirSync('/proc'))?.filter((name) => /^\d+$/.test(name)) ?? []) {
    for (const descriptor of orNothing(() => readdirSync(`/proc/${pid}/fd`)) ?? []) {
      const path = orNothing(() => readlinkSync(`/proc/${pid}/fd/${descriptor}`));
      if (path === undefined || dirname(path) !== realFolder) continue;
      const info = orNothing(() => readFileSync(`/proc/${pid}/fdinfo/${descriptor}`, 'utf8'));
      const flags = parseInt(/^flags:\s*(\d+)/m.exec(info ?? '')?.[1] ?? '0', 8);
      if (flags & (constants.O_WRONLY | constants.O_RDWR)) names.add(basename(path));
    }
  }
  return names;
}

/** A process may end, or be another user's. */
function orNothing<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
