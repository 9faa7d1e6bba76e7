"""Prints a topic's events as Confluent's deserializer reads them. Takes the brokers, the registry and the topic."""

import json
import sys

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, TopicPartition
from confluent_kafka.schema_registry import SchemaRegistryClient, topic_record_subject_name_strategy
from confluent_kafka.schema_registry.avro import AvroDeserializer
from confluent_kafka.serialization import MessageField, SerializationContext

brokers, registry, topic = sys.argv[1:]
consumer = Consumer({"bootstrap.servers": brokers, "group.id": "python", "enable.partition.eof": True})
unread = set(consumer.list_topics(topic).topics[topic].partitions)
consumer.assign([TopicPartition(topic, partition, OFFSET_BEGINNING) for partition in unread])
strategy = {"subject.name.strategy": topic_record_subject_name_strategy}
deserialize = AvroDeserializer(SchemaRegistryClient({"url": registry}), conf=strategy)
while unread:
    record = consumer.poll()
    if record.error() and record.error().code() == KafkaError._PARTITION_EOF:
        unread.discard(record.partition())
    else:
        event = deserialize(record.value(), SerializationContext(topic, MessageField.VALUE))
        print(json.dumps([record.partition(), event], default=str))
