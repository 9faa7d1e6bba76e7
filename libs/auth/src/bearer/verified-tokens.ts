import { LRUCache } from 'lru-cache';
import type { Caller } from './caller.js';

const CACHE_CHARACTERS = 16_000_000;

interface Verified {
  authorization: string;
  caller: Caller;
  until: number;
}

/** The `authorization` headers that the strategy has accepted, since checking a signature costs more than a poll. */
class VerifiedTokens {
  private readonly entries = new LRUCache<string, Verified>({
    maxSize: CACHE_CHARACTERS,
    sizeCalculation: ({ authorization }) => authorization.length,
  });

  add(verified: Verified): void {
    this.entries.set(keyOf(verified.authorization), verified);
  }

  callerOf(authorization = ''): Caller | undefined {
    const known = this.entries.get(keyOf(authorization));
    return known?.authorization === authorization && Date.now() < known.until ? known.caller : undefined;
  }

  clear(): void {
    this.entries.clear();
  }
}

/** The end of the signature finds an entry without hashing the whole token, which is then compared in full. */
function keyOf(authorization: string): string {
  return authorization.slice(-32);
}

/** One for the process, as passport has one strategy of each name. */
export const verifiedTokens = new VerifiedTokens();
