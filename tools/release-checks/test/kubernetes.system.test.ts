import { spawnSync } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort, has, makeCertificate, Program, scratchFolder } from '@waypost/testing';
import { named, ofKind, render } from './manifests.js';
import { expectValidSettings } from './settings-check.js';

const KUSTOMIZATIONS = ['base', 'overlays'].flatMap((kind) =>
  readdirSync(`k8s/${kind}`).map((name) => `k8s/${kind}/${name}`),
);

function sampleFor({ key }) {
  if (key.endsWith('users')) return '[{"username": "a", "password": "b"}]';
  return (
    {
      'datasource-url': 'postgres://a:b@c/d',
      'registry-credentials': '[{"url": "https://a/b", "username": "c", "password": "d"}]',
    }[key] ?? 'sample'
  );
}

(has('the manifests', 'kubectl') ? describe : describe.skip).each(KUSTOMIZATIONS)('%s', (folder) => {
  test("each Deployment's settings pass its service's own validation, and its policies select it", () => {
    const resources = render(folder);
    const deployments = resources.filter(({ kind }) => kind === 'Deployment');
    expect([deployments.length, resources.some(({ kind }) => kind === 'Secret')]).toEqual([
      folder.includes('base') ? 1 : 3,
      false,
    ]);
    for (const {
      metadata,
      spec: { template },
    } of deployments) {
      const [container] = template.spec.containers;
      const { configMap } = template.spec.volumes.find(({ name }) => name === 'settings');
      const file = join(scratchFolder(), 'settings.yaml');
      writeFileSync(file, named(resources, 'ConfigMap', configMap.name).data['settings.yaml']);
      const env = Object.fromEntries(
        container.env.map(({ name, value, valueFrom }) => [name, value ?? sampleFor(valueFrom.secretKeyRef)]),
      );
      expectValidSettings(metadata.name, { ...env, SVC_CONFIG_FILE: file });
      expect(container.securityContext.readOnlyRootFilesystem).toBe(true);

      const own = (kind) => named(resources, kind, metadata.name).spec;
      for (const labels of [
        own('Service').selector,
        own('PodDisruptionBudget').selector.matchLabels,
        own('NetworkPolicy').podSelector.matchLabels,
      ]) {
        expect(template.metadata.labels).toMatchObject(labels);
      }
    }
    const exposed = resources
      .filter(({ kind }) => kind === 'Ingress')
      .flatMap(({ spec }) => spec.rules.flatMap(({ http }) => http.paths.map(({ path }) => path)));
    expect(exposed).toEqual(
      deployments.some(({ metadata }) => metadata.name === 'message-exchange') ? ['/api/partner'] : [],
    );
  });

  test('each pod has a ServiceAccount of its own, and no token for the API server', () => {
    const resources = render(folder);
    for (const { metadata, spec } of ofKind(resources, 'Deployment')) {
      const { serviceAccountName, automountServiceAccountToken } = spec.template.spec;
      expect([serviceAccountName, automountServiceAccountToken]).toEqual([metadata.name, false]);
      expect(named(resources, 'ServiceAccount', serviceAccountName).metadata.namespace).toBe(metadata.namespace);
    }
  });

  test("each pod mounts the database's CA read-only, and does not wait for one", () => {
    for (const { spec } of ofKind(render(folder), 'Deployment')) {
      const { containers, volumes } = spec.template.spec;
      const mount = containers[0].volumeMounts.find(({ mountPath }) => mountPath === '/database-ca');
      const { configMap } = volumes.find(({ name }) => name === mount.name);
      expect([mount.readOnly, configMap]).toEqual([true, { name: 'database-ca', optional: true }]);
    }
  });
});

(has('the API server', 'kubectl', 'kube-apiserver', 'etcd', 'openssl') ? describe : describe.skip)(
  'a real API server',
  () => {
    let kubectl;
    beforeAll(async () => {
      const [folder, { certFile, keyFile }, port] = [scratchFolder(), makeCertificate(), await freePort()];
      const [client, peer] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
      const flags = (values) => Object.entries(values).map(([name, value]) => `--${name}=${value}`);
      const etcd = {
        'data-dir': join(folder, 'etcd'),
        'listen-client-urls': client,
        'advertise-client-urls': client,
        'listen-peer-urls': peer,
      };
      new Program('etcd', ['etcd', ...flags(etcd)], { stopSignal: 'SIGKILL' });
      writeFileSync(join(folder, 'tokens.csv'), 'token,admin,1,system:masters\n');
      const api = {
        'etcd-servers': client,
        'bind-address': '127.0.0.1',
        'advertise-address': '127.0.0.1',
        'endpoint-reconciler-type': 'none',
        'secure-port': port,
        'tls-cert-file': certFile,
        'tls-private-key-file': keyFile,
        'token-auth-file': join(folder, 'tokens.csv'),
        'service-account-key-file': keyFile,
        'service-account-signing-key-file': keyFile,
        'service-account-issuer': 'https://127.0.0.1',
        'service-cluster-ip-range': '10.96.0.0/16',
      };
      const server = new Program('kube-apiserver', ['kube-apiserver', ...flags(api)], { stopSignal: 'SIGKILL' });
      const access = flags({
        server: `https://127.0.0.1:${port}`,
        token: 'token',
        'certificate-authority': certFile,
        'cache-dir': folder,
      });
      kubectl = (...args) =>
        spawnSync('kubectl', [...access, '--warnings-as-errors', ...args], {
          encoding: 'utf8',
          env: { PATH: process.env.PATH },
        });
      await server.until(() => kubectl('get', '--raw=/readyz').status === 0);
      for (const name of ['alone', 'waypost', 'waypost-staging']) {
        kubectl('create', 'namespace', name, '--save-config');
        kubectl('label', 'namespace', name, 'pod-security.kubernetes.io/warn=restricted');
      }
    });

    test.each(KUSTOMIZATIONS)('accepts %s without a warning', (folder) => {
      const { status, stderr, stdout } = kubectl(
        'apply',
        '-k',
        folder,
        '--dry-run=server',
        ...(folder.includes('base') ? ['--namespace=alone'] : []),
      );
      expect([stderr, status, stdout]).toEqual(['', 0, expect.stringContaining('deployment.apps/')]);
    });

    test('refuses a workload that is not restricted, so the check above can fail', () => {
      expect(
        kubectl('create', 'deployment', 'plain', '--image=any', '--namespace=alone', '--dry-run=server'),
      ).toMatchObject({ status: 1, stderr: expect.stringContaining('PodSecurity') });
    });
  },
);
