export { type CloudEvent } from './cloud-event.js';
export { EventPublisher } from './event-publisher.js';
export { kafkaSettings, topicName } from './kafka-settings.js';
export * from './message-events.js';
export { EventConsumer, type ReceivedRecord } from './event-consumer.js';
