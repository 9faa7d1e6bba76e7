import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.apache.avro.Schema;
import org.apache.avro.compiler.specific.SpecificCompiler;

/** Generates and compiles classes as an application's build does. */
final class GeneratedClasses {
  private GeneratedClasses() {}

  /** The schemas must not share a name. */
  static URLClassLoader of(List<Schema> schemas, Path folder) throws IOException {
    for (Schema schema : schemas) {
      var compiler = new SpecificCompiler(schema);
      compiler.setEnableDecimalLogicalType(true);
      compiler.compileToDestination((File) null, folder.toFile());
    }
    var arguments = new ArrayList<>(List.of("-proc:none", "-g:none", "-nowarn"));
    try (Stream<Path> files = Files.walk(folder)) {
      files.filter(Files::isRegularFile).forEach(file -> arguments.add(file.toString()));
    }
    var printed = new ByteArrayOutputStream();
    var javac = ToolProvider.getSystemJavaCompiler();
    String[] command = arguments.toArray(String[]::new);
    if (!schemas.isEmpty() && javac.run(null, printed, printed, command) != 0) {
      throw new IOException("The generated classes do not compile:\n" + printed);
    }
    return new URLClassLoader(new URL[] {folder.toUri().toURL()});
  }
}
