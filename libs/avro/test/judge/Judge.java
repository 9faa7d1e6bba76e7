import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;
import org.apache.avro.SchemaCompatibility.SchemaCompatibilityType;
import org.apache.avro.generic.GenericData;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.specific.SpecificData;

/**
 * Decodes random values of a writer with a reader. Each line of input is a batch, with a list of
 * pairs and an empty folder to work in. Each line of output lists the batch's verdicts.
 */
public final class Judge {
  private static final int VALUES = 100;
  private static final ObjectMapper JSON = new ObjectMapper();

  /**
   * The first failure, if any, in how many modes the reader could read its own data, and what
   * Avro's static check says.
   */
  record Verdict(String failure, int modes, boolean passesCheck) {}

  private record Pair(Schema reader, Schema writer, boolean withClasses) {}

  private Judge() {}

  /** Answers until the input ends. */
  public static void main(String[] arguments) throws Exception {
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      System.out.println(JSON.writeValueAsString(judge(JSON.readTree(line))));
    }
  }

  private static List<Verdict> judge(JsonNode batch) throws Exception {
    var pairs = new ArrayList<Pair>();
    for (JsonNode pair : batch.get("pairs")) {
      try {
        boolean withClasses = pair.get("withClasses").asBoolean();
        pairs.add(new Pair(parse(pair.get("reader")), parse(pair.get("writer")), withClasses));
      } catch (AvroRuntimeException unparsable) {
        // No application has such a schema, so there is no mode to try.
        pairs.add(new Pair(null, null, false));
      }
    }
    var readers = pairs.stream().filter(Pair::withClasses).map(Pair::reader).toList();
    try (var classes = GeneratedClasses.of(readers, Path.of(batch.get("folder").asText()))) {
      // Avro looks for a record's class here.
      Thread.currentThread().setContextClassLoader(classes);
      var verdicts = new ArrayList<Verdict>();
      for (Pair pair : pairs) {
        verdicts.add(pair.reader() == null ? new Verdict(null, 0, false) : judge(pair, classes));
      }
      return verdicts;
    } finally {
      Thread.currentThread().setContextClassLoader(Judge.class.getClassLoader());
    }
  }

  private static Verdict judge(Pair pair, ClassLoader classes) throws Exception {
    var models = new ArrayList<>(List.of(new GenericData()));
    if (pair.withClasses()) {
      modelOf(classes.loadClass(pair.reader().getFullName())).ifPresent(models::add);
    }
    boolean passesCheck = passesCheck(pair);
    int modes = 0;
    for (GenericData model : models) {
      for (boolean fast : new boolean[] {true, false}) {
        model.setFastReaderEnabled(fast);
        if (failure(model, pair.reader(), parse(pair.reader())) != null) {
          continue;
        }
        modes++;
        String failure = failure(model, pair.reader(), pair.writer());
        if (failure != null) {
          String mode = model.getClass().getSimpleName() + (fast ? ", fast: " : ", classic: ");
          return new Verdict(mode + failure, modes, passesCheck);
        }
      }
    }
    return new Verdict(null, modes, passesCheck);
  }

  private static boolean passesCheck(Pair pair) {
    try {
      var check = SchemaCompatibility.checkReaderWriterCompatibility(pair.reader(), pair.writer());
      return check.getType() == SchemaCompatibilityType.COMPATIBLE;
    } catch (AvroRuntimeException ambiguousField) {
      return false;
    }
  }

  /** Empty for a class that cannot parse its own schema. */
  private static Optional<GenericData> modelOf(Class<?> generated) {
    try {
      return Optional.of(SpecificData.getForClass(generated));
    } catch (LinkageError error) {
      return Optional.empty();
    }
  }

  private static String failure(GenericData model, Schema reader, Schema writer) {
    try {
      DatumReader<?> datumReader = model.createDatumReader(writer, reader);
      var values = new RandomValues();
      for (int round = 0; round < VALUES; round++) {
        var decoder = DecoderFactory.get().binaryDecoder(values.next(writer), null);
        datumReader.read(null, decoder);
        if (!decoder.isEnd()) {
          return "bytes are left over";
        }
      }
      return null;
    } catch (IOException | RuntimeException | LinkageError | StackOverflowError error) {
      return error.toString();
    }
  }

  private static Schema parse(Object json) {
    return new Schema.Parser().parse(json.toString());
  }
}
