import { setMaxListeners } from 'node:events';

/** Tells whatever waits that the service is stopping. */
export class Shutdown {
  private readonly controller = new AbortController();
  readonly signal: AbortSignal = this.controller.signal;

  constructor() {
    setMaxListeners(0, this.signal);
  }

  begin(): void {
    this.controller.abort();
  }
}
