import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.UUID;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;

/** Encodes seeded random values that are valid for a schema and its logical types. */
final class RandomValues {
  private static final int DEPTH = 5;
  private static final int MILLISECONDS_PER_DAY = 86_400_000;

  private final Random random = new Random(1);
  private BinaryEncoder out;

  byte[] next(Schema schema) throws IOException {
    var bytes = new ByteArrayOutputStream();
    out = EncoderFactory.get().directBinaryEncoder(bytes, out);
    write(schema, DEPTH);
    return bytes.toByteArray();
  }

  private void write(Schema schema, int depth) throws IOException {
    String logical = Objects.toString(schema.getProp("logicalType"), "");
    switch (schema.getType()) {
      case RECORD -> {
        for (Schema.Field field : schema.getFields()) {
          write(field.schema(), depth - 1);
        }
      }
      case UNION -> {
        int index = chooseBranch(schema.getTypes(), depth);
        out.writeIndex(index);
        write(schema.getTypes().get(index), depth);
      }
      case ARRAY, MAP -> writeItems(schema, depth);
      case ENUM -> out.writeEnum(random.nextInt(schema.getEnumSymbols().size()));
      case FIXED -> out.writeFixed(bytes(schema.getFixedSize()));
      case BYTES -> out.writeBytes(bytes(random.nextInt(logical.isEmpty() ? 0 : 1, 4)));
      case STRING ->
          out.writeString(
              logical.equals("uuid")
                  ? new UUID(random.nextLong(), random.nextLong()).toString()
                  : "ü".repeat(random.nextInt(3)));
      case INT ->
          out.writeInt(
              logical.equals("time-millis")
                  ? random.nextInt(MILLISECONDS_PER_DAY)
                  : random.nextInt());
      case LONG ->
          out.writeLong(
              logical.equals("time-micros")
                  ? random.nextLong(MILLISECONDS_PER_DAY * 1000L)
                  : random.nextLong());
      case FLOAT -> out.writeFloat(random.nextFloat());
      case DOUBLE -> out.writeDouble(random.nextDouble());
      case BOOLEAN -> out.writeBoolean(random.nextBoolean());
      default -> out.writeNull();
    }
  }

  /** Deep down it prefers a branch that is no record, so that a recursive value ends. */
  private int chooseBranch(List<Schema> branches, int depth) {
    for (int index = 0; depth <= 0 && index < branches.size(); index++) {
      if (branches.get(index).getType() != Schema.Type.RECORD) {
        return index;
      }
    }
    return random.nextInt(branches.size());
  }

  /** Arrays and maps are the same in the binary encoding, apart from the keys. */
  private void writeItems(Schema schema, int depth) throws IOException {
    boolean isMap = schema.getType() == Schema.Type.MAP;
    int count = depth > 0 ? random.nextInt(3) : 0;
    out.writeArrayStart();
    out.setItemCount(count);
    for (int index = 0; index < count; index++) {
      out.startItem();
      if (isMap) {
        out.writeString("key" + index);
      }
      write(isMap ? schema.getValueType() : schema.getElementType(), depth);
    }
    out.writeArrayEnd();
  }

  private byte[] bytes(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }
}
