import { bareMediaType } from '../../messages/media-type.js';
import type { OutboundMessage } from '../../messages/store/tables/message.entities.js';
import { notAcceptable } from '../transfer/downloads.js';
import { XML } from '../transfer/media-types.js';
import type { ListFormat } from './message-lists.js';

const ELEMENTS = ['messageId', 'messageType', 'groupId', 'partnerTopic'] as const;
const ESCAPES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

export const xmlListSchema = {
  type: 'array',
  xml: { name: 'messages', wrapped: true },
  items: {
    type: 'object',
    xml: { name: 'message' },
    required: ['messageId', 'messageType'],
    properties: Object.fromEntries(ELEMENTS.map((name) => [name, { type: 'string' }])),
  },
};

export const XML_LIST: ListFormat = {
  contentType: `${XML}; charset=utf-8`,
  opening: '<?xml version="1.0" encoding="UTF-8"?><messages>',
  separator: '',
  closing: '</messages>',
  item: (message) => `<message>${ELEMENTS.map((name) => element(name, message[name])).join('')}</message>`,
};

function element(name: string, text: string | null): string {
  return text ? `<${name}>${text.replace(/[&<>]/g, (character) => ESCAPES[character] ?? character)}</${name}>` : '';
}

export function onlyXml(message: OutboundMessage): OutboundMessage {
  if (bareMediaType(message.contentType) !== XML)
    throw notAcceptable(message, `version 3 of the API carries only ${XML}`);
  return message;
}
