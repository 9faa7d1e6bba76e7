import { resolve } from 'node:path';
import type { RegistryCredentials, RegistrySettings } from '../settings.js';
import { git, type GitOptions } from './git.js';
import { registryUnavailable } from './registry-unavailable.js';
import type { RegistryUrl } from './registry-url.js';
import { SharedRun } from './shared-run.js';

const SSH = 'ssh -o BatchMode=yes -o StrictHostKeyChecking=yes';
/** git gives this to a shell, so it is fixed text, and the paths come from variables. */
const SSH_WITH_KEY = `${SSH} -F /dev/null -o IdentitiesOnly=yes -i "$WAYPOST_SSH_KEY" -o "UserKnownHostsFile=\\"$WAYPOST_KNOWN_HOSTS\\""`;
/** An allowed folder is trusted whichever user owns it, as a mounted volume is rarely the service's own. */
const LOCAL_UPLOAD_PACK = '--upload-pack=git -c safe.directory=\\* upload-pack';

export interface Branches {
  commits: Map<string, string>;
  defaultBranch?: string;
}

/** The server side of one registry. */
export class Remote {
  private readonly options: GitOptions;
  private readonly target: string[];
  private readonly named = new SharedRun(() => this.list(['--heads'], []));
  /** It costs more, since git then asks the server for every kind of reference. */
  private readonly withDefault = new SharedRun(() => this.list(['--symref'], ['HEAD', 'refs/heads/*']));

  constructor(
    readonly url: RegistryUrl,
    settings: RegistrySettings,
  ) {
    this.options = optionsFor(url, settings);
    // Without the dot, git would go on to try the folder of the same name with `.git` added, which may not be allowed.
    this.target = url.scheme === 'file' ? [LOCAL_UPLOAD_PACK, '--', `${url.remote}/.`] : ['--', url.remote];
  }

  /** The branches as they are at some moment after this call. */
  branches(needsDefault: boolean): Promise<Branches> {
    return (needsDefault ? this.withDefault : this.named).next();
  }

  async fetchInto(folder: string): Promise<void> {
    const flags = ['--quiet', '--prune', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules'];
    const refs = ['+refs/heads/*:refs/heads/*', '+refs/tags/*:refs/tags/*'];
    await git(['fetch', ...flags, ...this.target, ...refs], {
      ...this.options,
      environment: { ...this.options.environment, GIT_DIR: folder },
    });
  }

  private async list(flags: string[], patterns: string[]): Promise<Branches> {
    const listing = await git(['ls-remote', ...flags, ...this.target, ...patterns], this.options).then(
      String,
      (cause: unknown) => {
        throw registryUnavailable(this.url.remote, cause);
      },
    );
    const heads = Array.from(
      listing.matchAll(/^([\da-f]+)\trefs\/heads\/(.+)$/gm),
      ([, commit = '', name = '']) => [name, commit] as const,
    );
    return { commits: new Map(heads), defaultBranch: /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(listing)?.[1] };
  }
}

function optionsFor(url: RegistryUrl, { credentials, gitTimeout }: RegistrySettings): GitOptions {
  const [own] = credentials
    .filter((entry) => entry.url.covers(url))
    .sort((one, other) => other.url.depth - one.url.depth);
  const login = own && httpLoginOf(own);
  const key = own?.sshKeyFile && {
    WAYPOST_SSH_KEY: resolve(own.sshKeyFile),
    WAYPOST_KNOWN_HOSTS: resolve(own.knownHostsFile ?? ''),
  };
  return {
    timeoutMs: gitTimeout,
    secrets: login?.secrets ?? [],
    config: {
      // A redirect could lead outside the allowed URLs, and take the credentials with it.
      'http.followRedirects': 'false',
      'gc.autoDetach': 'false',
      ...(login && { 'http.extraHeader': `Authorization: ${login.authorization}` }),
    },
    environment: {
      GIT_ALLOW_PROTOCOL: url.scheme,
      GIT_SSH_COMMAND: key ? SSH_WITH_KEY : SSH,
      ...key,
      ...(own?.caFile && { GIT_SSL_CAINFO: resolve(own.caFile) }),
    },
  };
}

function httpLoginOf({
  username = '',
  password,
  token,
}: RegistryCredentials): { authorization: string; secrets: string[] } | undefined {
  if (token) return { authorization: `Bearer ${token}`, secrets: [token] };
  if (!password) return undefined;
  const encoded = Buffer.from(`${username}:${password}`).toString('base64');
  return { authorization: `Basic ${encoded}`, secrets: [encoded, password] };
}
