const SCHEMES = ['https', 'http', 'ssh', 'file'];
const SCP_STYLE = /^([\w.-]+@[\w.-]+):(?!\/\/)(.*)$/;
/** A segment that, once decoded, could not mean something else to a server, a shell or git's own option parser. */
const PLAIN_SEGMENT = /^(?!\.+$)[\p{L}\p{N}_.~+@ ][\p{L}\p{N}_.~+@ ()-]*$/u;

/** The URL of a git registry, in a form in which what is checked and what git is given cannot differ. */
export class RegistryUrl {
  private constructor(
    readonly scheme: string,
    private readonly authority: string,
    private readonly segments: string[],
    /** What git is given. */
    readonly remote: string,
  ) {}

  /** The URL, or what is wrong with it. The reason never quotes it, since it might hold a password. */
  static parse(text: string): RegistryUrl | string {
    const [, login, path = ''] = SCP_STYLE.exec(text.trim()) ?? [];
    const written = login ? `ssh://${login}/${path}` : text.trim();
    if (!URL.canParse(written)) return 'must be an https, http, ssh or file URL';
    const url = new URL(written);
    const scheme = url.protocol.slice(0, -1);
    if (!SCHEMES.includes(scheme)) return 'must be an https, http, ssh or file URL';
    if (url.password || (url.username && scheme !== 'ssh')) return 'must not hold credentials';
    const authority = `${url.username ? `${url.username}@` : ''}${url.host.toLowerCase()}`;
    const validHost = scheme === 'file' ? authority === '' : /^(\w[\w.-]*@)?[\w[][\w.:\]-]*$/.test(authority);
    const segments = url.pathname.split('/').filter(Boolean).map(decoded);
    if (!validHost || /[?#]/.test(written) || !segments.every((segment) => PLAIN_SEGMENT.test(segment))) {
      return 'must be a plain host and path, with no query or unusual characters';
    }
    const remote = login
      ? `${authority}:${path.startsWith('/') ? '/' : ''}${segments.join('/')}`
      : `${scheme}://${authority}/${segments.map(encodeURIComponent).join('/')}`;
    return new RegistryUrl(scheme, authority, segments, remote);
  }

  /** The same for two spellings of one registry. Servers take `.git` as optional; a file system does not. */
  get identity(): string {
    const whole = `${this.scheme}://${this.authority}/${this.segments.join('/')}`;
    return this.scheme === 'file' ? whole : whole.replace(/\.git$/, '');
  }

  get depth(): number {
    return this.segments.length;
  }

  /** Whether `other` is this URL or lies below it, by whole segments. */
  covers(other: RegistryUrl): boolean {
    if (this.scheme !== other.scheme || this.authority !== other.authority) return false;
    return (
      this.identity === other.identity || this.segments.every((segment, index) => segment === other.segments[index])
    );
  }
}

function decoded(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return '%';
  }
}
