import { knowledgeOf } from '../../src/deprecations/catalog';
import { builtInApis } from '../../src/kubernetes/discovery';
import { queryKey } from '../../src/model/cluster';
import { engineOf } from '../../src/model/engine';
import { indexByKey } from '../../src/model/resource';
import { EMPTY_RELEASE } from '../../src/model/upgrade';
import { runRules } from '../../src/rules/run';
import { parseManifests } from '../../src/yaml/manifests';

/** Resources from YAML text, an object or a list of either, in namespace `team` unless their kind has none. */
export function resourcesOf(source = [], file = 'manifests.yaml') {
  const text = [source].flat().map((part) => (typeof part === 'string' ? part : JSON.stringify(part, null, 2)));
  const clusterScoped = new Set(builtInApis('1.34.3').flatMap((api) => (api.namespaced ? [] : [api.kind])));
  return parseManifests(text.join('\n---\n'), file).map((resource) => ({
    ...resource,
    namespace: clusterScoped.has(resource.kind) ? undefined : (resource.namespace ?? 'team'),
  }));
}

/** A side is anything that `resourcesOf` takes, or `{ resources, hooks, crds, ...more of a Release }`. */
function releaseOf(side = []) {
  const parts = typeof side === 'string' || Array.isArray(side) || 'kind' in side ? { resources: side } : side;
  const [resources, hooks, crds] = [parts.resources, parts.hooks, parts.crds].map((source) => resourcesOf(source));
  return { ...EMPTY_RELEASE, ...parts, resources, hooks, crds };
}

/** An Upgrade for testing rules with no Helm and no cluster. */
export function upgradeOf({ old, new: next, objects, live, engine = 'helm4', kubeVersion = '1.34.3', ...rest }) {
  const liveObjects = resourcesOf(live).map((resource) => ({ ...resource, origin: undefined, live: true }));
  const answered = new Set(builtInApis(kubeVersion).map((api) => queryKey(api)));
  return {
    releaseName: 'shop',
    namespace: 'team',
    operation: 'upgrade',
    old: releaseOf(old),
    new: releaseOf(next),
    engine: typeof engine === 'string' ? engineOf(engine) : engine,
    cluster: {
      kubeVersion,
      apis: builtInApis(kubeVersion),
      live: live && { objects: indexByKey(liveObjects), unreadable: new Set(), answered },
    },
    objects: resourcesOf(objects, 'objects.yaml'),
    evidence: {},
    circumstances: {},
    catalog: knowledgeOf({ today: '2026-08-01' }),
    ...rest,
  };
}

/** The findings of some rules on `upgradeOf(parts)`. A rule that throws fails the test. */
export function findingsOf(rules, parts) {
  const { findings, notChecked } = runRules(rules, upgradeOf(parts), 'shop');
  const crash = notChecked.find((entry) => entry.what.startsWith('rule '));
  if (crash) throw new Error(`${crash.what}: ${crash.why}`);
  return findings;
}
