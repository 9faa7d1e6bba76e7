import { BackgroundLoop, type LoopLog } from './background-loop.js';

/** All background work of a service. The service starts it once its modules are ready, and stops it before they close. */
export class BackgroundLoops {
  private readonly loops: BackgroundLoop[] = [];

  constructor(private readonly log: LoopLog) {}

  /** Call it while the modules start. `step` resolves to true if more work is waiting. */
  add(name: string, pauseMs: number, step: () => Promise<unknown>): Pick<BackgroundLoop, 'wake'> {
    const loop = new BackgroundLoop(name, pauseMs, step, this.log);
    this.loops.push(loop);
    return loop;
  }

  start(): void {
    for (const loop of this.loops) loop.start();
  }

  async stop(): Promise<void> {
    await Promise.all(this.loops.map((loop) => loop.stop()));
  }
}
