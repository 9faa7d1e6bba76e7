import { requiredText } from '@waypost/http';
import { messageReceived } from '@waypost/kafka';
import { isSnakeCase } from '@waypost/search-item-model';
import { z } from 'zod';
import { snakeCaseOf } from '../index-types/snake-case-of.js';
import { unstorableTextIn } from '../objects/storable-json.js';

export const receivedEvent = z.object({
  headers: z.object({ ce_type: z.string(), ce_id: requiredText(1024) }),
  value: z
    .preprocess(flatPartOf, messageReceived.extend({ receivedAt: z.iso.datetime({ offset: true }) }).loose())
    .transform(withoutUnfitNames)
    .refine((body) => !unstorableTextIn(body), 'holds text that cannot be stored'),
});

/** An event is flat, and another producer may write an absent field as null. */
function flatPartOf(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).filter(([, member]) => typeof member !== 'object'));
}

/** One extra field with no snake_case name of its own would make the whole message unreadable. Known fields come first. */
function withoutUnfitNames<Body extends object>(body: Body): Body {
  const taken = new Set<string>();
  for (const given of Object.keys(body)) {
    const name = snakeCaseOf(given);
    if (!isSnakeCase(name) || taken.has(name)) Reflect.deleteProperty(body, given);
    taken.add(name);
  }
  return body;
}
