import type { ServerResponse } from 'node:http';
import { Inject, Injectable } from '@nestjs/common';
import { CallerKey, MemoryBudget } from '@waypost/concurrency';
import { readJson, sendText, type JsonLimits } from '@waypost/http';
import type { Request } from 'express';
import { SETTINGS } from './service-settings.js';

const USUAL_BUDGET_BYTES = 192_000_000;
/** A body is held in chunks, whole, as text and parsed. */
const COPIES_OF_BODY = 6;
/** As text, and as bytes for the socket. */
const COPIES_OF_ANSWER = 2;
/** A caller's third of the budget holds at least one body. */
const BUDGET_PER_BODY_BYTE = 3 * COPIES_OF_BODY;

/** In a service that speaks only JSON, counts bodies and answers against their caller's share of the memory. */
@Injectable()
export class JsonTraffic {
  private readonly memory: MemoryBudget;

  constructor(@Inject(SETTINGS) private readonly settings: { limits: JsonLimits }) {
    this.memory = new MemoryBudget(Math.max(USUAL_BUDGET_BYTES, BUDGET_PER_BODY_BYTE * settings.limits.maxJsonBytes));
  }

  /** Waits for room, reads the body, and keeps the claim until `use` has ended. */
  async withBody<Result>(
    request: Request,
    caller: CallerKey,
    use: (body: Awaited<ReturnType<typeof readJson>>) => Promise<Result>,
    decode?: Parameters<typeof readJson>[2],
  ): Promise<Result> {
    const { limits } = this.settings;
    const size = Math.min(Number(request.headers['content-length'] ?? Infinity), limits.maxJsonBytes);
    const claim = await this.memory.claim(CallerKey.lane(caller, 'incoming'), size * COPIES_OF_BODY);
    try {
      return await use(await readJson(request, limits, decode));
    } finally {
      claim.release();
    }
  }

  /** Sends an answer that may be long, and counts it until it has been read. */
  send(response: ServerResponse, caller: CallerKey, answer: object): void {
    const text = JSON.stringify(answer);
    this.holdAnswer(response, caller, COPIES_OF_ANSWER * text.length);
    sendText(response, 'application/json', text);
  }

  /** Throws a 429 or 503 problem if there is no room. A client that then reads nothing is given up. */
  holdAnswer(response: ServerResponse, caller: CallerKey, bytes: number): void {
    const { socket } = response.req;
    if (socket.destroyed) return;
    const claim = this.memory.open(CallerKey.lane(caller, 'outgoing'));
    claim.resize(bytes);
    const release = (): void => {
      socket.off('close', release).setTimeout(0);
      claim.release();
    };
    socket.setMaxListeners(0).on('close', release).setTimeout(this.settings.limits.bodyIdleTimeout);
    // Before Node's own listener, which sets the timer for a connection that is kept alive.
    response.prependListener('finish', release);
  }
}
