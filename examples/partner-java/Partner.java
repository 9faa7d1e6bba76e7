import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.UUID;
import org.openapitools.client.ApiClient;
import org.openapitools.client.api.MessagesApi;
import org.openapitools.client.api.TrackingApi;
import org.openapitools.client.model.AnswerRequest;

/** A partner on a client that OpenAPI Generator has made from the description "partner". */
public class Partner {
  /** Takes a partner's id, a PDF to upload, and a folder for the messages that wait. */
  public static void main(String[] args) throws Exception {
    ApiClient client = new ApiClient().setBasePath(System.getenv("WAYPOST_EXCHANGE_URL"));
    client.setBearerToken(System.getenv("WAYPOST_TOKEN"));
    MessagesApi messages = new MessagesApi(client);
    String bpId = args[0];

    // After a failure, send it again under the same id.
    UUID id = UUID.randomUUID();
    File pdf = new File(args[1]);
    messages.upload(id, bpId, "invoice", "application/pdf", pdf, null, null, null, null);
    System.out.println(id);

    Path inbox = Files.createDirectories(Path.of(args[2]));
    Path cursor = inbox.resolve(".cursor");
    while (true) {
      UUID last = Files.exists(cursor) ? UUID.fromString(Files.readString(cursor)) : null;
      var page =
          messages.poll(bpId, last, null, null, null, 100, null, null, null, null).getMessages();
      if (page.isEmpty()) {
        break;
      }
      for (var message : page) {
        UUID messageId = message.getMessageId();
        Path payload = messages.download(messageId, bpId, "*/*", null, null, null).toPath();
        Path target = inbox.resolve(messageId.toString());
        Files.move(payload, target, StandardCopyOption.REPLACE_EXISTING);
        byte[] digest = MessageDigest.getInstance("SHA-256").digest(Files.readAllBytes(target));
        var receipt = new AnswerRequest().outcome(AnswerRequest.OutcomeEnum.ACKNOWLEDGED);
        receipt.setSha256(HexFormat.of().formatHex(digest));
        new TrackingApi(client).answer(messageId, bpId, receipt);
        Files.writeString(cursor, messageId.toString());
      }
    }
  }
}
