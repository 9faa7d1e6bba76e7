import java.io.File;
import java.nio.file.Path;
import org.apache.avro.Protocol;
import org.apache.avro.compiler.specific.SpecificCompiler;
import org.apache.avro.idl.IdlReader;

/** Writes the Java source of an IDL file's types, with Apache Avro's compiler. */
public class CompileSchema {
  /** Takes the file and the folder for the source. Imports are found on the class path. */
  public static void main(String[] args) throws Exception {
    Protocol protocol = new IdlReader().parse(Path.of(args[0])).getProtocol();
    var compiler = new SpecificCompiler(protocol);
    compiler.compileToDestination(null, new File(args[1]));
  }
}
