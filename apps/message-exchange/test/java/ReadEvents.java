import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificDatumReader;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Prints a topic's events, each read into the generated class that its writer's schema names. */
public class ReadEvents {
  /** Takes the brokers, the schema registry and the topic. */
  public static void main(String[] args) throws Exception {
    var bytes = new ByteArrayDeserializer();
    Map<String, Object> settings = Collections.singletonMap("bootstrap.servers", args[0]);
    try (var consumer = new KafkaConsumer<>(settings, bytes, bytes)) {
      List<TopicPartition> partitions =
          consumer.partitionsFor(args[2]).stream()
              .map(each -> new TopicPartition(args[2], each.partition()))
              .toList();
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      var ends = consumer.endOffsets(partitions);
      SpecificDatumReader<SpecificRecord> reader = null;
      while (partitions.stream().anyMatch(each -> consumer.position(each) < ends.get(each))) {
        for (var record : consumer.poll(Duration.ofMillis(200))) {
          ByteBuffer value = ByteBuffer.wrap(record.value());
          if (value.get() != 0 || record.key() != null) {
            throw new IllegalStateException("The record has a key, or another wire format.");
          }
          reader = reader == null ? readerOf(args[1], value.getInt()) : reader;
          var decoder =
              DecoderFactory.get().binaryDecoder(record.value(), 5, value.limit() - 5, null);
          System.out.println("[" + record.partition() + "," + reader.read(null, decoder) + "]");
        }
      }
    }
  }

  private static SpecificDatumReader<SpecificRecord> readerOf(String registry, int id)
      throws Exception {
    var request = HttpRequest.newBuilder(URI.create(registry + "/schemas/ids/" + id)).build();
    var answer = HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
    var json = new com.fasterxml.jackson.databind.ObjectMapper().readTree(answer.body());
    Schema writer = new Schema.Parser().parse(json.get("schema").asText());
    Class<?> generated = Class.forName(writer.getFullName());
    Schema own = ((SpecificRecord) generated.getConstructor().newInstance()).getSchema();
    return new SpecificDatumReader<>(writer, own, SpecificData.getForClass(generated));
  }
}
