import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.source.ImmutableJWKSet;
import com.nimbusds.jose.proc.BadJOSEException;
import com.nimbusds.jose.proc.JWSVerificationKeySelector;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jwt.proc.DefaultJWTProcessor;
import java.net.URI;
import java.util.Arrays;

/** Verifies the exchange's evidence with Nimbus. */
public class VerifyEvidence {
  /** Takes the address of the keys and some statements. Prints each one's digest, or "refused". */
  public static void main(String[] args) throws Exception {
    var keys = new ImmutableJWKSet<SecurityContext>(JWKSet.load(URI.create(args[0]).toURL()));
    var processor = new DefaultJWTProcessor<SecurityContext>();
    processor.setJWSKeySelector(new JWSVerificationKeySelector<>(JWSAlgorithm.ES256, keys));
    for (String statement : Arrays.copyOfRange(args, 1, args.length)) {
      try {
        System.out.println(processor.process(statement, null).getStringClaim("sha256"));
      } catch (BadJOSEException fault) {
        System.out.println("refused");
      }
    }
  }
}
