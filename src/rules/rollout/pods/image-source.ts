import { type PodStart, changedStartsOf, objectsAt, podSpecOf } from '../../../analysis/pods/starts';
import { accountNameOf } from '../../../analysis/rights';
import { isPublicRegistry, whyInvalid } from '../../../kubernetes/image';
import { describeContainer } from '../../../kubernetes/pod/pod';
import type { Resource } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { listOf } from '../../../model/words';
import { groupBy, unique } from '../../../util/collections';
import { asString, objectsIn } from '../../../util/json';
import { memoize } from '../../../util/memoize';
import type { Rule } from '../../rule';
import { podFinding } from './findings';
import { type Pull, namesRegistry, oldPullsOf, pullsOf, usersStringsOf } from './images';

export const imageSkipsMirror: Rule = {
  id: 'image-skips-mirror',
  surface: 'manifest',
  effect: 'breaking',
  title: 'An image does not come from your mirror',
  explanation:
    'Your values point the images at a registry of your own, and the new version pulls one from elsewhere. Where the ' +
    'nodes reach only the mirror, or a policy allows only that, the pod does not start.',
  example: 'Every image comes from your mirror, and a new init container has its image fixed to docker.io.',
  remedy: "Copy the image to your mirror, and point the chart's value for it there.",
  *check(upgrade) {
    const old = oldPullsOf(upgrade);
    const isMirror = (registry: string): boolean => !isPublicRegistry(registry) && namesRegistry(upgrade.old, registry);
    const mirrors = unique(old.map(({ registry }) => registry)).filter(isMirror);
    if (mirrors.length === 0) return;
    // If any image came from elsewhere, the nodes reach more than the mirror.
    const wasAllMirrored = old.every(({ registry }) => mirrors.includes(registry));
    for (const start of changedStartsOf(upgrade)) {
      const leftMirror = ({ container }: Pull): boolean =>
        old.some(
          (each) =>
            each.workload === start.old &&
            each.container.value.name === container.value.name &&
            mirrors.includes(each.registry),
        );
      for (const pull of pullsOf(start.workload)) {
        const isChosen =
          usersStringsOf(upgrade.new).some((value) => value.startsWith(pull.repository)) ||
          namesRegistry(upgrade.new, pull.registry);
        const isMisspelt =
          whyInvalid(pull.image) !== undefined || mirrors.some((mirror) => pull.path.startsWith(`${mirror}/`));
        if (mirrors.includes(pull.registry) || isChosen || isMisspelt || !(wasAllMirrored || leftMirror(pull)))
          continue;
        yield podFinding(upgrade, start, {
          path: [...pull.container.path, 'image'],
          cause: `Its ${describeContainer(pull.container)} pulls ${pull.image} past your registry ${listOf(mirrors)}, which fails if the nodes reach only that.`,
          fix: 'Copy the image to your registry, and point the chart at it.',
          isDoubtful: true,
          keys: ['image'],
        });
      }
    }
  },
};

export const pullSecretOmitted: Rule = {
  id: 'pull-secret-omitted',
  surface: 'manifest',
  effect: 'breaking',
  title: 'A pod pulls from your registry without your pull secret',
  explanation:
    'Every old pod that pulled from the registry had a pull secret, of its own or through its account. A pod of the new ' +
    'version has none of them.',
  example: 'A new hook Job runs your private image, and its template leaves out imagePullSecrets.',
  remedy: "Give the pod the pull secret through the chart's values, or add it to the pod's service account.",
  needs: (upgrade) =>
    oldPullsOf(upgrade).some(({ workload }) => secretsOf(upgrade, 0, workload).length > 0)
      ? changedStartsOf(upgrade).map(({ workload }) => accountNameOf(workload))
      : [],
  *check(upgrade) {
    for (const start of changedStartsOf(upgrade)) {
      const [lack] = pullsOf(start.workload).flatMap((pull) => lackOf(upgrade, start, pull) ?? []);
      if (!lack) continue;
      yield podFinding(upgrade, start, {
        path: ['spec', 'imagePullSecrets'],
        cause: `It pulls ${lack.pull.image} without the pull secret ${listOf(lack.secrets)}, which the old pods used for that registry. A private image cannot be pulled.`,
        fix: `Give its pods that secret, or add it to the imagePullSecrets of ServiceAccount ${accountNameOf(start.workload).name}.`,
        isDoubtful: true,
        keys: ['imagePullSecrets', 'image.pullSecrets', 'global.imagePullSecrets'],
      });
    }
  },
};

/** A pod without pull secrets gets those of its account. */
function secretsOf(upgrade: Upgrade, moment: number, workload: Resource): string[] {
  const own = objectsIn(podSpecOf(workload).imagePullSecrets);
  const inherited = (): typeof own =>
    objectsIn(objectsAt(upgrade, moment, accountNameOf(workload))[0]?.body.imagePullSecrets);
  return (own.length > 0 ? own : inherited()).flatMap(({ name }) => asString(name) || []);
}

/** On a public registry, each owner's images are open or closed on their own. */
function sourceOf({ registry, path }: Pull): string {
  return isPublicRegistry(registry) ? `${registry}/${path.split('/')[0]}` : registry;
}

/** By source: the pull secrets of the old pods, where each that pulled from there had one. */
const secretsBySource = memoize((upgrade: Upgrade): Map<string, string[]> => {
  const bySource = [...groupBy(oldPullsOf(upgrade), sourceOf)];
  return new Map(
    bySource.flatMap(([source, pulls]) => {
      const used = pulls.map(({ workload }) => secretsOf(upgrade, 0, workload));
      return used.every((names) => names.length > 0) ? [[source, unique(used.flat())] as const] : [];
    }),
  );
});

function lackOf(upgrade: Upgrade, start: PodStart, pull: Pull): { pull: Pull; secrets: string[] } | undefined {
  const secrets = secretsBySource(upgrade).get(sourceOf(pull));
  if (!secrets || secretsOf(upgrade, start.deadline, start.workload).length > 0) return undefined;
  // A chart's own image on a public registry is open to all, and a secret there only lifts a rate limit.
  const isUsers = usersStringsOf(upgrade.new).some((value) => value.includes(pull.path));
  return isPublicRegistry(pull.registry) && !isUsers ? undefined : { pull, secrets };
}
