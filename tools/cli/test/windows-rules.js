// Loaded with `node --import`, this makes Linux refuse what Windows refuses, with a virus scanner on every new file.
import fs from 'node:fs';
import { createRequire, syncBuiltinESMExports } from 'node:module';
// Loaded before the platform is changed below, so that it still finds the temporary folder.
import 'node:os';

const { O_APPEND, O_WRONLY, O_RDWR } = fs.constants;
const refusal = (code, syscall, path) => Object.assign(new Error(`${code}: ${syscall} ${path}`), { code, syscall });
const flagsOf = (fd) => parseInt(/^flags:\s*(\d+)/m.exec(fs.readFileSync(`/proc/self/fdinfo/${fd}`, 'utf8'))[1], 8);

/** How many more times the scanner is in the way of each file. */
const scanned = new Map();
const scan = (path) => scanned.set(path, 2);
function meetScanner(code, syscall, path) {
  if (!scanned.get(path)) return;
  scanned.set(path, scanned.get(path) - 1);
  throw refusal(code, syscall, path);
}

function wrap(name, instead) {
  const original = fs.promises[name];
  fs.promises[name] = (...args) => instead(() => original(...args), ...args);
}

wrap('open', async (open, path) => {
  meetScanner('EBUSY', 'open', path);
  const isNew = !fs.existsSync(path);
  const handle = await open();
  const flags = flagsOf(handle.fd);
  if (flags & O_APPEND) handle.truncate = () => Promise.reject(refusal('EPERM', 'ftruncate', path));
  if (!(flags & (O_WRONLY | O_RDWR))) handle.sync = () => Promise.reject(refusal('EPERM', 'fsync', path));
  if (isNew) scan(path);
  return handle;
});
for (const name of ['writeFile', 'appendFile']) {
  wrap(name, async (write, path) => {
    meetScanner('EBUSY', 'open', path);
    await write();
    scan(path);
  });
}
wrap('readFile', async (read, path) => {
  meetScanner('EBUSY', 'open', path);
  return read();
});
wrap('rename', async (rename, from, to) => {
  meetScanner('EBUSY', 'rename', from);
  meetScanner('EPERM', 'rename', to);
  await rename();
  scan(to);
});
wrap('rm', async (remove, path) => {
  meetScanner('EBUSY', 'unlink', path);
  await remove();
});
syncBuiltinESMExports();

const locks = createRequire(import.meta.url)('fs-native-extensions');
const { tryLock } = locks;
locks.tryLock = (fd) => {
  if (flagsOf(fd) & O_APPEND && !(flagsOf(fd) & O_RDWR)) throw refusal('EPERM', 'lock', fd);
  return tryLock(fd);
};

Object.defineProperty(process, 'platform', { value: 'win32' });
