import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { CallerKey, FairSlots } from '@waypost/concurrency';
import { commonProblem } from '@waypost/problems';

const MAX_WAITING_PER_NAME = 32;
const MAX_WAITING = 256;

/** Checks passwords on one thread of its own, so that wrong ones take neither the event loop nor every core. */
export class BcryptThread {
  private readonly slot = new FairSlots(1);
  private worker?: Worker;

  /** The names that are tried take turns. */
  async compare(username: string, password: string, hash: string): Promise<boolean> {
    const caller = CallerKey.client(username);
    if (this.slot.waiting(caller) >= MAX_WAITING_PER_NAME)
      throw commonProblem('SHARE_EXCEEDED', 'Too many passwords for this user wait to be checked.');
    if (this.slot.waiting() >= MAX_WAITING)
      throw commonProblem('REPLICA_BUSY', 'Too many passwords wait to be checked.');
    return this.slot.run(caller, async () => {
      const worker = (this.worker ??= this.start());
      worker.postMessage([password, hash]);
      return (await once(worker, 'message'))[0] === true;
    });
  }

  /** The worker's file lies beside the bundle that holds this one. */
  private start(): Worker {
    return new Worker(new URL('bcrypt.worker.js', import.meta.url)).on('error', () => (this.worker = undefined));
  }
}
