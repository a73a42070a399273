import { hostReferencesOf } from '../../analysis/network/hosts';
import { hasPort, isService, portsOf } from '../../analysis/network/ports';
import { dependantsOf } from '../../analysis/objects';
import { type Reference, referencesOf } from '../../analysis/references';
import { isInUnusedVolume } from '../../kubernetes/pod/prerequisites';
import { containersOf } from '../../kubernetes/pods';
import { type ResourcePair, changesOf } from '../../model/changes';
import type { Effect } from '../../model/finding';
import { type Resource, isCrd } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { groupBy, uniqueBy } from '../../util/collections';
import { asString, stringsIn } from '../../util/json';
import { memoize } from '../../util/memoize';
import { type FieldPath, formatPath, valueAt } from '../../util/path';
import type { Detection, Rule } from '../rule';
import { breakOf } from './breaks';

export const referenceBroken: Rule = {
  id: 'reference-broken',
  surface: 'manifest',
  effect: 'regression',
  title: 'One of your objects uses something that goes away',
  explanation:
    "Your own objects name the release's Services and ports, accounts, roles, Secrets and their keys, ConfigMaps, " +
    'claims, classes and workloads, in their fields or as in-cluster host names. The upgrade succeeds without looking ' +
    'at them.',
  example: 'A Service port is renamed from web to http, and your Ingress still asks for web.',
  remedy: "Change your object together with the upgrade, or keep the old name through the chart's values.",
  *check(upgrade) {
    for (const source of dependantsOf(upgrade)) {
      const references = [...referencesOf(source), ...hostsIn(upgrade, source)];
      yield* detect(upgrade, source, references, ({ optional }) => (optional ? 'note' : undefined));
    }
  },
};

export const ownReferenceBroken: Rule = {
  id: 'own-reference-broken',
  surface: 'manifest',
  effect: 'regression',
  title: 'The release still uses something that it drops',
  explanation:
    'An object of the new version names a Service, port, Secret, key or other object that only the old version had. ' +
    'Often your values hold the old name. It is a warning where the name may be unused, or a Job may create the object.',
  example: 'A ConfigMap becomes a hook and is deleted, while the Deployment still mounts it.',
  remedy: 'Change the value that holds the old name, or keep the object.',
  *check(upgrade) {
    for (const source of upgrade.new.resources.filter((resource) => !isCrd(resource))) {
      const hosts = hostsIn(upgrade, source);
      const needed = referencesOf(source).filter(({ optional, path }) => !optional && path.at(-1) !== 'serviceName');
      const references = [...needed.map((reference) => ({ ...reference, readsAllKeys: false })), ...hosts];
      yield* detect(upgrade, source, references, (reference) =>
        hosts.includes(reference) || isInUnusedVolume(source, reference.path) || mayBeMadeAtRunTime(upgrade, reference)
          ? 'breaking'
          : undefined,
      );
    }
  },
};

function detect(
  upgrade: Upgrade,
  source: Resource,
  references: readonly Reference[],
  effectOf: (reference: Reference) => Effect | undefined,
): Detection[] {
  const detections = references.flatMap((reference) => {
    const broken = breakOf(upgrade, reference);
    if (!broken) return [];
    const effect = effectOf(reference) ?? (broken.uncertain ? 'breaking' : undefined);
    return [
      {
        resource: source,
        path: reference.path,
        effect,
        message: `${subjectAt(source, reference.path)} uses ${broken.what}.`,
        fix: broken.fix,
      },
    ];
  });
  const firstOfEach = uniqueBy(detections, ({ message, effect }) => `${effect}${message}`);
  return [...groupBy(firstOfEach, ({ path }) => formatPath(path)).values()].map((atOnePlace) => ({
    ...atOnePlace[0],
    message: atOnePlace.map(({ message }) => message).join(' '),
  }));
}

/** A configuration holds several webhooks, and the server's errors tell them apart by name. */
function subjectAt({ body }: Resource, path: FieldPath): string {
  const webhook = path[0] === 'webhooks' && asString(valueAt(body, [...path.slice(0, 2), 'name']));
  return webhook ? `Its webhook ${webhook}` : 'It';
}

/** Reading every string is worth it only when some Service is not what it was. */
function hostsIn(upgrade: Upgrade, source: Resource): Reference[] {
  return changesServices(upgrade) ? hostReferencesOf(source) : [];
}

const changesServices = memoize((upgrade: Upgrade) => {
  const { removed, kept } = changesOf(upgrade);
  const losesPort = ({ old, new: next }: ResourcePair): boolean =>
    portsOf(old).some(({ number }) => !hasPort(next, number));
  return removed.some(isService) || kept.some((pair) => isService(pair.old) && losesPort(pair));
});

/** Charts often hand a certificate over to a Job or a controller, which is told the Secret's name in its arguments. */
function mayBeMadeAtRunTime({ new: next }: Upgrade, { target }: Reference): boolean {
  if (target.kind !== 'Secret' && target.kind !== 'ConfigMap') return false;
  return [...next.resources, ...next.hooks]
    .flatMap(containersOf)
    .flatMap(({ value }) => [...stringsIn(value.command), ...stringsIn(value.args)])
    .some((argument) => argument.split(/[\s=,"']/).includes(target.name));
}
