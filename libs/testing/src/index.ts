export {
  atStop,
  eventually,
  findProgram,
  freePort,
  LocalService,
  Program,
  scratchFolder,
  stopAll,
  WORKSPACE,
} from '@waypost/local-stack';
export { startBadLink, type BadLink } from './bad-link.js';
export { openBrowser } from './browser.js';
export { startClamd, THREAT, type TestClamd } from './clamd.js';
export { migratedDatabase, newDatabase, startOwnPostgres, sql } from './database.js';
export { begin, send, type Answer, type Call } from './http.js';
export { TestIssuer } from './issuer.js';
export { parseEvent, startKafka, type TestKafka } from './kafka.js';
export { runKafkaTool } from './kafka-broker.js';
export { KafkaCluster } from './kafka-cluster.js';
export { TestKeycloak } from './keycloak.js';
export { mavenDependencies } from './maven.js';
export { startNginx } from './nginx.js';
export { startOpenSearch, type TestOpenSearch } from './opensearch.js';
export { faultsOf, overflowsOf, textsOf } from './pages.js';
export { startPgBouncer } from './pgbouncer.js';
export { has } from './optional-programs.js';
export { childrenOf, megabytesOf, cpuSecondsOf, openFilesOf } from './process-usage.js';
export { buildRelease, RELEASES } from './releases.js';
export { startS3, type TestS3 } from './s3.js';
export { PostgresPair, startCopyOf } from './standby.js';
export { startProxy, type TestProxy } from './tcp-proxy.js';
export { makeCertificate } from './tls.js';
export { serveGit, type GitServer } from './git-server.js';
export { eventFiles, TestRegistry } from './registry.js';
export { writeFiles } from './write-files.js';
export { startTinyproxy, type TestHttpProxy } from './tinyproxy.js';
export { startSchemaRegistry } from './schema-registry.js';
export { preparePython } from './python.js';
export { zipOf } from './zip.js';
export { startOAuthBroker } from './oauth-broker.js';
