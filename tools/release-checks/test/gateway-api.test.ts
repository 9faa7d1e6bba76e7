import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { HTTPRoute } from '@kubernetes-models/gateway-api/gateway.networking.k8s.io/v1/HTTPRoute';
import { has, scratchFolder } from '@waypost/testing';
import { named, ofKind, render } from './manifests.js';

/** A copy of the overlay with the lines that the deployment page tells its reader to add. */
function withRoute(overlay) {
  const copy = scratchFolder();
  cpSync('k8s', copy, { recursive: true });
  const [, added] = /```yaml\n(components: .*gateway-api[^`]*)```/.exec(
    readFileSync('docs/operation/deploy.md', 'utf8'),
  );
  const file = join(copy, 'overlays', overlay, 'kustomization.yaml');
  writeFileSync(file, readFileSync(file, 'utf8').replace('patches:\n', added));
  return render(join(copy, 'overlays', overlay));
}

function secondsOf(duration) {
  const [, count, unit] = /^(\d+)([smh])$/.exec(duration);
  return Number(count) * { s: 1, m: 60, h: 3600 }[unit];
}

(has('the HTTPRoute', 'kubectl') ? describe : describe.skip).each(['production', 'staging'])(
  '%s with the gateway-api component',
  (overlay) => {
    let resources, route;
    beforeAll(() => {
      resources = withRoute(overlay);
      route = named(resources, 'HTTPRoute', 'message-exchange');
    });

    test('has the route in place of the Ingress, and is otherwise the same', () => {
      const usual = render(`k8s/overlays/${overlay}`);
      expect(resources.filter((resource) => resource !== route)).toEqual(
        usual.filter(({ kind }) => kind !== 'Ingress'),
      );
    });

    test("the route fits Gateway API's schema, which refuses a malformed timeout", () => {
      expect(() => new HTTPRoute(route).validate()).not.toThrow();
      const broken = structuredClone(route);
      broken.spec.rules[0].timeouts.request = '1 hour';
      expect(() => new HTTPRoute(broken).validate()).toThrow(/timeouts\/request/);
    });

    test('the route exposes the partner API and nothing else, on one listener', () => {
      const rules = ofKind(resources, 'HTTPRoute').flatMap(({ spec }) => spec.rules);
      expect(rules.map(({ matches, filters }) => ({ matches, filters }))).toEqual([
        { matches: [{ path: { type: 'PathPrefix', value: '/api/partner' } }] },
      ]);
      expect(route.spec.parentRefs.map(({ sectionName }) => sectionName)).toEqual(['https']);
    });

    test("the route names the port of the exchange's Service, in its namespace", () => {
      const { metadata, spec } = named(resources, 'Service', 'message-exchange');
      const { port } = spec.ports.find(({ name }) => name === 'http');
      expect(route.spec.rules[0].backendRefs).toEqual([{ name: metadata.name, port }]);
      expect(route.metadata.namespace).toBe(metadata.namespace);
    });

    test.each(['max-upload-time', 'max-wait'])("the route's timeout outlasts the default %s", (limit) => {
      const row = new RegExp(`\`messageexchange.limits.${limit}\` +\\| \`(\\w+)\``);
      const [, longest] = row.exec(readFileSync('docs/exchange/reference/settings.md', 'utf8'));
      expect(secondsOf(route.spec.rules[0].timeouts.request)).toBeGreaterThan(secondsOf(longest));
    });
  },
);
