const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 5000;

export interface LoopLog {
  info: (message: string) => void;
  warn: (entry: object, message: string) => void;
}

/** Repeats one step of background work: at once while there is more, else after a pause or when it is woken. */
export class BackgroundLoop {
  private running?: Promise<void>;
  private stopped = false;
  private woken = false;
  private failures = 0;
  private lastCause?: string;
  private endPause?: () => void;

  constructor(
    private readonly name: string,
    private readonly pauseMs: number,
    private readonly step: () => Promise<unknown>,
    private readonly log: LoopLog,
  ) {}

  start(): void {
    this.running ??= this.run();
  }

  /** Has no effect on the pause after a failure, so that traffic cannot make the loop hammer what is down. */
  wake(): void {
    this.woken = true;
    if (this.failures === 0) this.endPause?.();
  }

  async stop(): Promise<void> {
    this.stopped = true;
    this.endPause?.();
    await this.running;
  }

  private async run(): Promise<void> {
    while (!this.stopped) await this.pause(await this.attempt());
  }

  /** Returns how long to pause. */
  private async attempt(): Promise<number> {
    this.woken = false;
    try {
      const more = await this.step();
      if (this.failures > 0) this.log.info(`${this.name} works again`);
      this.failures = 0;
      return more === true ? 0 : this.pauseMs;
    } catch (error) {
      const isNews = this.failures % 12 === 0 || String(error) !== this.lastCause;
      this.lastCause = String(error);
      if (isNews && !this.stopped) this.log.warn({ err: error }, `${this.name} failed and will be retried`);
      return Math.min(FIRST_RETRY_MS * 2 ** this.failures++, LAST_RETRY_MS);
    }
  }

  private async pause(milliseconds: number): Promise<void> {
    if (milliseconds === 0 || this.stopped || (this.woken && this.failures === 0)) return;
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.endPause = resolve;
      timer = setTimeout(resolve, milliseconds);
    });
    clearTimeout(timer);
  }
}
