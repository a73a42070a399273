// A Flux repo in which each app has a Kustomization, a HelmRelease, an Ingress and three ConfigMaps, ten to a namespace.
import assert from 'node:assert';
import { gitRepo, helmRelease, fluxSource, kustomization, object, yaml } from '../test/gitops/support';
import { product } from './measure';

const inNamespace = (namespace, body) => ({ ...body, metadata: { ...body.metadata, namespace } });
const release = (name, namespace, version) =>
  yaml(inNamespace(namespace, helmRelease(name, version, { chart: { spec: { sourceRef: { namespace: 'team' } } } })));

function filesOf(name, namespace) {
  const backend = { service: { name, port: { number: 80 } } };
  const rules = [{ host: `${name}.example.com`, http: { paths: [{ path: '/', pathType: 'Prefix', backend }] } }];
  const objects = [
    object('networking.k8s.io/v1', 'Ingress', name, { spec: { rules } }),
    ...['env', 'flags', 'files'].map((part) => object('v1', 'ConfigMap', `${name}-${part}`, { data: { part } })),
  ];
  return [
    [`clusters/prod/${name}.yaml`, yaml(kustomization(name, `./apps/${name}`))],
    [`apps/${name}/kustomization.yaml`, 'resources: [release.yaml, objects.yaml]\n'],
    [`apps/${name}/release.yaml`, release(name, namespace, '1.0.0')],
    [`apps/${name}/objects.yaml`, yaml(...objects.map((each) => inNamespace(namespace, each)))],
  ];
}

/** The working tree moves every tenth release to the newer of `shopCharts`. */
export async function fleet(count, url) {
  const apps = Array.from({ length: count }, (_, index) => [`app-${index}`, `team-${Math.floor(index / 10)}`]);
  const bumped = apps.filter((_, index) => index % 10 === 0);
  const cwd = await gitRepo(
    Object.fromEntries([
      ['clusters/prod/charts.yaml', yaml(fluxSource('HelmRepository', 'http', { url }))],
      ...apps.flatMap(([name, namespace]) => filesOf(name, namespace)),
    ]),
    Object.fromEntries(
      bumped.map(([name, namespace]) => [`apps/${name}/release.yaml`, release(name, namespace, '1.1.0')]),
    ),
  );
  const verify = ({ targets, verdict }) => assert.deepEqual([targets.length, verdict], [bumped.length, 'pass']);
  return product(['audit', '--base', 'HEAD'], { cwd, verify, countsCpu: true });
}
