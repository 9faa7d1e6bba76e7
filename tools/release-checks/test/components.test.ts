import { readFileSync } from 'node:fs';
import { has } from '@waypost/testing';
import { named, ofKind, render, renderWith } from './manifests.js';
import { SERVICES } from './settings-check.js';

const withKubectl = has('the Kustomize components', 'kubectl') ? describe : describe.skip;
const podsOf = (resources) => ofKind(resources, 'Deployment').map(({ spec }) => spec.template);
const selects = ({ matchLabels }, labels) => Object.entries(matchLabels).every(([key, value]) => labels[key] === value);

withKubectl('the monitoring component', () => {
  let resources, monitor;
  beforeAll(() => {
    resources = renderWith('monitoring', 'overlays/production');
    monitor = named(resources, 'PodMonitor', 'waypost').spec;
  });

  /** The services whose metrics port a pod with these labels may reach. */
  function reachableFrom(namespaceLabels, podLabels) {
    const admits = ({ ports, from }) =>
      ports.some(({ port }) => port === monitor.podMetricsEndpoints[0].port) &&
      from.some(
        ({ namespaceSelector, podSelector = { matchLabels: {} } }) =>
          selects(namespaceSelector, namespaceLabels) && selects(podSelector, podLabels),
      );
    const open = ofKind(resources, 'NetworkPolicy').filter(({ spec }) => spec.ingress.some(admits));
    return podsOf(resources)
      .filter(({ metadata }) => open.some(({ spec }) => selects(spec.podSelector, metadata.labels)))
      .map(({ metadata }) => metadata.labels['app.kubernetes.io/name'])
      .sort();
  }

  test('scrapes each service at a port that it has, as a job of its own name', () => {
    const jobs = podsOf(resources)
      .filter(({ metadata }) => selects(monitor.selector, metadata.labels))
      .filter(({ spec }) => spec.containers[0].ports.some(({ name }) => name === monitor.podMetricsEndpoints[0].port))
      .map(({ metadata }) => metadata.labels[monitor.jobLabel]);
    expect(jobs.sort()).toEqual(SERVICES.toSorted());
  });

  test.each([
    [{ 'kubernetes.io/metadata.name': 'monitoring' }, 'prometheus', SERVICES.toSorted()],
    [{ 'kubernetes.io/metadata.name': 'openshift-user-workload-monitoring' }, 'prometheus', SERVICES.toSorted()],
    [{ 'waypost/monitoring': 'true' }, 'agent', SERVICES.toSorted()],
    [{ 'kubernetes.io/metadata.name': 'monitoring' }, 'grafana', []],
    [{ 'kubernetes.io/metadata.name': 'shop' }, 'prometheus', []],
  ])('from the namespace %j, lets %s reach %j', (namespace, name, services) => {
    expect(reachableFrom(namespace, { 'app.kubernetes.io/name': name })).toEqual(services);
  });

  test('has the alerts', () => {
    expect(named(resources, 'PrometheusRule', 'waypost').spec.groups[0].rules[0].alert).toBe('WaypostDown');
  });

  test("has the dashboard where Grafana's sidecar looks for it", () => {
    expect(named(resources, 'ConfigMap', 'waypost-dashboard')).toMatchObject({
      metadata: { labels: { grafana_dashboard: '1' } },
      data: { 'waypost.json': readFileSync('k8s/components/monitoring/dashboard.json', 'utf8') },
    });
  });
});

withKubectl('the openshift component', () => {
  test('takes the fixed ids out of each pod, and changes nothing else', () => {
    const expected = render('k8s/overlays/production');
    for (const { spec } of podsOf(expected))
      spec.securityContext = { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } };
    expect(renderWith('openshift', 'overlays/production')).toEqual(expected);
  });
});
