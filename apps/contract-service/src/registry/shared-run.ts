/** Lets concurrent callers share one run of an operation, but never a run that began before they came. */
export class SharedRun<Result> {
  private running?: Promise<Result>;
  private queued?: Promise<Result>;

  constructor(private readonly operation: () => Promise<Result>) {}

  next(): Promise<Result> {
    if (this.queued) return this.queued;
    if (!this.running) return this.start();
    const startQueued = (): Promise<Result> => {
      this.queued = undefined;
      return this.start();
    };
    return (this.queued = this.running.then(startQueued, startQueued));
  }

  private start(): Promise<Result> {
    return (this.running = this.operation().finally(() => (this.running = undefined)));
  }
}
