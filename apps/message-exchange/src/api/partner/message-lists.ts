import type { ServerResponse } from 'node:http';
import { Inject, Injectable } from '@nestjs/common';
import { MemoryBudget } from '@waypost/concurrency';
import { sendText, streamBody } from '@waypost/http';
import { SETTINGS } from '@waypost/service';
import { shareOf } from '../../messages/memory-share.js';
import { PIECE } from '../../messages/store/listing/poll.repository.js';
import type { ListedMessage } from '../../messages/store/tables/message.entities.js';
import type { MessageList } from '../../outbound/outbound.service.js';
import type { Settings } from '../../settings.js';
import { BYTES_PER_CHARACTER } from '../listing/pages.js';

export interface ListFormat {
  contentType: string;
  opening: string;
  separator: string;
  closing: string;
  item: (message: ListedMessage) => string;
}

/** The operating system takes this much at once, whether or not the client reads. */
const SHORT_LIST = 16 * 1024;
const VALUES_PER_MESSAGE = 6;

/** Sends the answer to a poll. A long one counts against the partner's share of the memory until it has been read. */
@Injectable()
export class MessageLists {
  private readonly largestPiece: number;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly memory: MemoryBudget,
  ) {
    const values = PIECE.messages * VALUES_PER_MESSAGE * settings.limits.maxValueBytes;
    const metadata = PIECE.metadataBytes + settings.messageexchange.limits.maxMetadataBytes;
    this.largestPiece = (values + metadata) * BYTES_PER_CHARACTER;
  }

  async send({ start, rest }: MessageList, bpId: string, response: ServerResponse, format: ListFormat): Promise<void> {
    const { contentType, opening, separator, closing, item } = format;
    const text = opening + start.map(item).join(separator);
    if (!rest && text.length <= SHORT_LIST) {
      sendText(response, contentType, text + closing);
      return;
    }
    // All is claimed before the first byte, since a list that has begun can neither be refused nor wait for others.
    const bytes = text.length * BYTES_PER_CHARACTER + (rest ? this.largestPiece : 0);
    const claim = await this.memory.claim(shareOf(bpId, 'outgoing'), bytes);
    try {
      response.writeHead(200, { 'content-type': contentType, 'cache-control': 'no-store' });
      await streamBody(response, this.settings.limits.bodyIdleTimeout, async (write) => {
        await write(text);
        for await (const piece of rest ?? []) await write(separator + piece.map(item).join(separator));
        await write(closing);
      });
    } finally {
      claim.release();
    }
  }
}
