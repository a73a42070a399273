import { describe, expect, it } from 'vitest';
import { clashingRoutes } from '../../../src/analysis/network/ingress-routes';
import { referenceRules } from '../../../src/rules/references';
import { trafficRules } from '../../../src/rules/rollout/traffic';
import { resourcesOf } from '../../support/upgrade';
import { annotated, deployment, hook, object, summaryOf } from '../lifecycle/objects';

const summary = (parts) => summaryOf(trafficRules, parts);
const NETWORKING = 'networking.k8s.io/v1';
const chart = { metadata: {}, subcharts: [], files: new Map() };
const ofChart = (resources, merged = {}) => ({ resources, chart, values: { merged, layers: [] } });

const pods = ({ port = 8080, name = 'web', labels, ...container } = {}) =>
  deployment('shop', { labels, container: { ports: [{ name, containerPort: port }], ...container } });
const service = (port = {}, spec = {}, name = 'shop') =>
  object('v1', 'Service', name, {
    spec: { selector: { app: 'shop' }, ports: [{ name: 'http', port: 80, targetPort: 8080, ...port }], ...spec },
  });

function ingress(name, ingressClassName, { path = '/', port = { number: 80 } } = {}) {
  const paths = [{ path, pathType: 'Prefix', backend: { service: { name: 'shop', port } } }];
  return object(NETWORKING, 'Ingress', name, {
    spec: { ingressClassName, rules: [{ host: 'shop.example', http: { paths } }] },
  });
}

describe('ports', () => {
  const probing = (port, more) => pods({ readinessProbe: { httpGet: { port } }, ...more });

  it('follows a probe', () => {
    expect(summary({ old: probing('web'), new: probing('web', { name: 'http' }) })).toEqual([
      'probe-port-missing regression shop',
    ]);
    expect(summary({ old: probing(8080), new: probing(8080, { port: 9000 }) })).toEqual([
      'probe-port-missing breaking shop',
    ]);
    expect(summary({ old: probing(8080), new: probing(8080, { port: 9000, args: ['--health=:8080'] }) })).toEqual([]);
    expect(summary({ old: probing('gone'), new: probing('gone', { image: 'shop:2' }) })).toEqual([]);
  });

  it("follows a Service's target, and tells each fault once", () => {
    const both = (old, next) => summaryOf([...trafficRules, ...referenceRules], { old, new: next });
    const named = service({ targetPort: 'web' });
    expect(both([pods(), named], [pods({ name: 'http' }), named])).toEqual(['selector-broken regression shop']);
    expect(both([pods(), named], [pods(), service({ targetPort: 'http' })])).toEqual([
      'target-port-missing regression shop',
    ]);
    expect(both([pods(), named], [pods(), service({ targetPort: undefined })])).toEqual([
      'target-port-missing breaking shop',
    ]);
    expect(both([pods(), named], [pods({ port: 9000 }), named])).toEqual([]);
  });

  it('follows a route to a port and a listener', () => {
    const next = [service(), ingress('shop', 'edge', { port: { name: 'web' } })];
    expect(summary({ old: [service(), ingress('shop', 'edge')], new: next })).toEqual([
      'route-leads-nowhere regression shop',
    ]);
    const gateway = (name) =>
      object('gateway.networking.k8s.io/v1', 'Gateway', 'edge', { spec: { listeners: [{ name, port: 80 }] } });
    const objects = object('gateway.networking.k8s.io/v1', 'HTTPRoute', 'mine', {
      spec: { parentRefs: [{ name: 'edge', sectionName: 'web' }] },
    });
    expect(summary({ old: gateway('web'), new: gateway('http'), objects })).toEqual([
      'route-leads-nowhere regression mine',
    ]);
  });
});

describe("a Service's selector", () => {
  it('drops the running pods', () => {
    const at = (version, strategy) => {
      const workload = pods();
      workload.spec = {
        ...workload.spec,
        strategy,
        template: { ...workload.spec.template, metadata: { labels: { app: 'shop', version } } },
      };
      return [workload, service({}, { selector: { app: 'shop', version } })];
    };
    expect(summary({ old: at('1'), new: at('2') })).toEqual(['service-drops-running-pods breaking shop']);
    expect(summary({ old: at('1'), new: at('2', { type: 'Recreate' }) })).toEqual([]);
  });

  it('takes in a hook or another component', () => {
    const old = [pods(), service()];
    const job = hook({ ...deployment('migrate'), apiVersion: 'batch/v1', kind: 'Job' }, 'pre-upgrade');
    const other = (containerPort, image) => deployment('other', { container: { image, ports: [{ containerPort }] } });
    expect(summary({ old, new: { resources: old, hooks: job } })).toEqual(['service-selects-other-pods breaking shop']);
    expect(summary({ old: { resources: old, hooks: job }, new: { resources: old, hooks: job } })).toEqual([]);
    expect(summary({ old, new: [...old, other(6379, 'redis:7')] })).toEqual([
      'service-selects-other-pods regression shop',
    ]);
    expect(summary({ old, new: [...old, other(8080, 'shop:2')] })).toEqual([]);
    const worker = deployment('worker', { container: { args: ['work'], ports: [{ containerPort: 8080 }] } });
    expect(summary({ old, new: [...old, worker] })).toEqual(['service-selects-other-pods breaking shop']);
    const named = [pods(), service({ targetPort: 'web' })];
    expect(summary({ old: named, new: { resources: named, hooks: job } })).toEqual([]);
  });
});

describe('a NetworkPolicy', () => {
  const old = [pods(), service()];
  const policy = (spec) =>
    object(NETWORKING, 'NetworkPolicy', 'fence', { spec: { podSelector: { matchLabels: { app: 'shop' } }, ...spec } });
  const from = (app) => ({ ingress: [{ from: [{ podSelector: { matchLabels: { app } } }] }] });
  const client = deployment('front', {
    labels: { app: 'front' },
    container: { env: [{ name: 'URL', value: 'http://shop' }] },
  });
  const CUT = (effect) => [`network-policy-cuts-off ${effect} fence`];

  it.each([
    ["the user's client", from('shop'), client, CUT('regression')],
    ['nobody, where it admits the client', from('front'), client, []],
    [
      "the client, where it opens the Service's port and not the pod's",
      { ingress: [{ ports: [{ port: 80 }] }] },
      client,
      CUT('regression'),
    ],
    ['an ingress controller in another namespace', from('shop'), ingress('mine', 'edge'), CUT('breaking')],
    ['a port with no caller in sight', { ingress: [{ ports: [{ port: 9000 }] }] }, [], CUT('breaking')],
    ['nobody, with a range of ports', { ingress: [{ ports: [{ port: 8000, endPort: 9000 }] }] }, client, []],
    ['DNS', { policyTypes: ['Egress'], egress: [{ ports: [{ port: 443 }] }] }, [], CUT('breaking')],
  ])('cuts off %s', (_, spec, objects, expected) => {
    expect(summary({ old, new: [...old, policy(spec)], objects })).toEqual(expected);
  });

  it('takes a workload for a client only by the keys that it reads', () => {
    const shared = object('v1', 'ConfigMap', 'shared', { data: { shop: 'http://shop', level: 'info' } });
    const after = (key) => {
      const env = [{ name: 'A', valueFrom: { configMapKeyRef: { name: 'shared', key } } }];
      const objects = [shared, deployment('front', { labels: { app: 'front' }, container: { env } })];
      return summary({ old, new: [...old, policy(from('shop'))], objects });
    };
    expect(after('shop')).toEqual(CUT('regression'));
    expect(after('level')).toEqual([]);
  });

  it("adds to the user's own, and tells nothing that was so before", () => {
    const mine = { ...policy(from('front')), metadata: { name: 'mine' } };
    expect(summary({ old, new: [...old, policy(from('shop'))], objects: [client, mine] })).toEqual([]);
    expect(summary({ old: [...old, policy(from('a'))], new: [...old, policy(from('b'))], objects: client })).toEqual(
      [],
    );
  });
});

describe('an outside address', () => {
  const typed = (type, port, name) => service(port, { type }, name);
  const between = (old, next, values) => summary({ old: ofChart(old), new: ofChart(next, values) });

  it('goes with a node port that the server cannot match by its name', () => {
    const old = typed('NodePort', { name: 'web', nodePort: 30001 });
    expect(between(old, typed('NodePort', { port: 8080 }))).toEqual(['outside-address-changed regression shop']);
    expect(between(old, typed('NodePort', { name: 'web', port: 8080 }))).toEqual([]);
  });

  it('goes with the type, the node port or the name', () => {
    expect(between(typed('LoadBalancer'), typed('ClusterIP'))).toEqual(['outside-address-changed regression shop']);
    expect(between(typed('LoadBalancer'), typed('ClusterIP'), { type: 'ClusterIP' })).toEqual([
      'outside-address-changed note shop',
    ]);
    expect(between(typed('NodePort', { nodePort: 30001 }), typed('NodePort', { nodePort: 30002 }))).toEqual([
      'outside-address-changed regression shop',
    ]);
    expect(between(typed('NodePort', { nodePort: 30001 }), typed('NodePort'))).toEqual([]);
    expect(between(typed('LoadBalancer'), typed('LoadBalancer', {}, 'web'))).toEqual([
      'outside-address-changed breaking web',
    ]);
  });
});

describe('an Ingress', () => {
  const ingressClass = (name, controller = 'example.com/edge') =>
    object(NETWORKING, 'IngressClass', name, { spec: { controller } });

  it('changes its class, or loses the default one', () => {
    expect(summary({ old: ingress('shop', 'edge'), new: ingress('shop', 'nginx') })).toEqual([
      'ingress-class-changed breaking shop',
    ]);
    const old = annotated(ingressClass('edge'), { 'ingressclass.kubernetes.io/is-default-class': 'true' });
    expect(summary({ old, new: ingressClass('edge'), objects: ingress('mine') })).toEqual([
      'ingress-class-changed regression edge',
    ]);
  });

  it('is renamed under a webhook that refuses doubles', () => {
    const webhook = object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', 'nginx', {
      webhooks: [{ name: 'validate.nginx.ingress.kubernetes.io' }],
    });
    const parts = { old: ingress('shop', 'edge'), new: ingress('shop-web', 'edge') };
    expect(summary({ ...parts, objects: [webhook, ingressClass('edge', 'k8s.io/ingress-nginx')] })).toEqual([
      'ingress-route-taken rejected shop-web',
    ]);
    expect(summary({ ...parts, objects: [webhook, ingressClass('edge')] })).toEqual([]);
  });

  it("claims the route of the user's", () => {
    const objects = ingress('mine', 'edge', { port: { number: 81 } });
    expect(summary({ old: service(), new: [service(), ingress('shop', 'edge')], objects })).toEqual([
      'ingress-route-taken regression shop',
    ]);
  });

  it('clashes only within a class, a path, and not as a canary', () => {
    const canary = annotated(ingress('e', 'edge'), { 'nginx.ingress.kubernetes.io/canary': 'true' });
    const objects = resourcesOf([
      ingress('a', 'edge'),
      ingress('b', 'edge'),
      ingress('c', 'inner'),
      ingress('d', 'edge', { path: '/api' }),
      canary,
    ]);
    expect(clashingRoutes(objects).map((routes) => routes.map((route) => route.ingress.name))).toEqual([['a', 'b']]);
  });
});

it.each([
  ['another port', { port: 3000, labels: { app: 'shop', track: 'b' } }, ['service-selects-other-pods breaking shop']],
  [
    'another component label',
    { labels: { app: 'shop', component: 'worker' } },
    ['service-selects-other-pods breaking shop'],
  ],
  ['nothing but another track', { labels: { app: 'shop', track: 'canary' } }, []],
])('a Service takes in pods of the same image with %s', (_, options, expected) => {
  const old = [pods(), service({ targetPort: 'web' })];
  expect(summary({ old, new: [...old, { ...pods(options), metadata: { name: 'second' } }] })).toEqual(expected);
});
