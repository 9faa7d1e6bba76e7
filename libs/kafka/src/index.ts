export { toRecord, type CloudEvent } from './cloud-event.js';
export { EventPublisher, type Destination, type KafkaRecord } from './event-publisher.js';
export { kafkaSettings, receivedTopicSetting, topicName } from './kafka-settings.js';
export * from './message-events.js';
export { EventConsumer, type ReceivedRecord } from './event-consumer.js';
export { framed, schemaIdOf, schemaRegistrySettings, type SchemaRegistrySettings } from './schema-registry.js';
