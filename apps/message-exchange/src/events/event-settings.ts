import { receivedTopicSetting, schemaRegistrySettings, topicName } from '@waypost/kafka';
import { flag, section, text } from '@waypost/settings';
import { z } from 'zod';

const STAYS_ON = 'Once any replica has had this setting, all replicas keep such events until they are sent or retired.';

const avroEvent = (occasion: string): z.ZodType<Record<'topic' | 'schemaFile' | 'version', string>> =>
  z.object({
    topic: topicName().describe(`The topic of the Avro event for ${occasion}. ${STAYS_ON}`),
    schemaFile: text().describe("The file with this event's schema. The topic needs it."),
    version: text().trim().describe("The value of this event's `type.version`. The topic needs it."),
  });

const avro = section({
  schemaRegistry: schemaRegistrySettings.optional(),
  importPaths: z.array(text()).default([]).describe('Folders with the files that the event schemas import.'),
  publisherService: text()
    .trim()
    .default('message-exchange')
    .describe('The value of `publisher.service` in Avro events.'),
  messageReceived: avroEvent('each announced upload').optional(),
  messageSent: avroEvent('each publish').optional(),
}).refine(({ schemaRegistry, messageReceived, messageSent }) => schemaRegistry ?? !(messageReceived ?? messageSent), {
  path: ['schemaRegistry', 'url'],
  error: 'is required for Avro events',
});

export const eventSettings = section({
  topic: section({
    messageReceived: receivedTopicSetting,
    messageSent: topicName().optional().describe(`The topic of the event for each publish. ${STAYS_ON}`),
    messageStatus: topicName().optional().describe(`The topic of the event for each change of status. ${STAYS_ON}`),
  }),
  retireUnsetTopics: flag()
    .default(false)
    .describe(
      'At the start, gives up the waiting events for which this replica has no topic or no broker. Their messages then expire as usual.',
    ),
  avro,
}).superRefine(({ topic, avro }, context) => {
  for (const event of ['messageReceived', 'messageSent'] as const) {
    if (!avro[event] || !Object.values(topic).includes(avro[event].topic)) continue;
    const message = 'is also a topic of JSON events, which its consumers could not read; rename that one';
    context.addIssue({ code: 'custom', path: ['avro', event, 'topic'], message });
  }
});
