import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.InputStreamReader;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import org.xml.sax.InputSource;
import org.xml.sax.helpers.DefaultHandler;

/** Reads one document in Base64 from each line, and prints what the JDK's parser says of it. */
public class ParseXml {
  /** Prints "ok" or the fault. Every file that a document refers to counts as empty. */
  public static void main(String[] args) throws Exception {
    DocumentBuilderFactory factory = DocumentBuilderFactory.newInstance();
    var lines = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.US_ASCII));
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      DocumentBuilder parser = factory.newDocumentBuilder();
      parser.setErrorHandler(new DefaultHandler());
      parser.setEntityResolver((name, address) -> new InputSource(new StringReader("")));
      try {
        parser.parse(new ByteArrayInputStream(Base64.getDecoder().decode(line)));
        System.out.println("ok");
      } catch (Exception fault) {
        System.out.println(fault.toString().replaceAll("[^ -~]", "?"));
      }
    }
  }
}
