import { randomBytes } from 'node:crypto';
import { eventually } from '@waypost/local-stack';
import { KafkaBroker } from './kafka-broker.js';
import { kafkaAt, type TestKafka } from './kafka.js';
import { makeCertificate } from './tls.js';

const OAUTH = 'org.apache.kafka.common.security.oauthbearer';

/** One Apache Kafka broker that lets in an issuer's tokens, and ends each session when its token expires. */
export async function startOAuthBroker(
  issuer: string,
  keysUrl: string,
  audience: string,
): Promise<{ address: string; caFile: string; client: TestKafka }> {
  const [broker, certificate] = [await KafkaBroker.create(1), makeCertificate()];
  await broker.format(
    [broker],
    certificate,
    [`--cluster-id=${randomBytes(16).fill(0x30, 0, 1).toString('base64url')}`],
    {
      'sasl.enabled.mechanisms': 'OAUTHBEARER',
      'listener.name.scram.oauthbearer.sasl.jaas.config': `${OAUTH}.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker";`,
      'listener.name.scram.oauthbearer.sasl.server.callback.handler.class': `${OAUTH}.OAuthBearerValidatorCallbackHandler`,
      'sasl.oauthbearer.jwks.endpoint.url': keysUrl,
      'sasl.oauthbearer.expected.issuer': issuer,
      'sasl.oauthbearer.expected.audience': audience,
      'connections.max.reauth.ms': 3_600_000,
      'default.replication.factor': 1,
      'offsets.topic.replication.factor': 1,
      'min.insync.replicas': 1,
    },
  );
  await broker.launch(`-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls=${keysUrl}`);
  const client = kafkaAt(broker.addresses.PLAIN);
  const isReady = (): Promise<boolean> => {
    if (!broker.program?.running) throw new Error(`Kafka ended:\n${broker.program?.output.slice(-4000) ?? ''}`);
    return client.produce('ready', 'a', {}).then(Boolean, () => false);
  };
  await eventually('Kafka is ready', isReady, 180);
  return { address: broker.addresses.SCRAM, caFile: certificate.certFile, client };
}
