import { type PodStart, changedStartsOf, podSpecOf } from '../../../analysis/pods/starts';
import { containersOfPod, describeContainer, partsOf } from '../../../kubernetes/pod/pod';
import { isSafeSysctl } from '../../../kubernetes/pod/security-standards';
import type { Part } from '../../../kubernetes/pods';
import { minorOf } from '../../../kubernetes/version';
import type { Resource } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { listOf } from '../../../model/words';
import { type Json, asString } from '../../../util/json';
import { valueAt } from '../../../util/path';
import type { Detection, Rule } from '../../rule';
import { podFinding } from './findings';
import { pullsOf, usersStringsOf } from './images';

export const containerRunsAsRoot: Rule = {
  id: 'container-runs-as-root',
  surface: 'manifest',
  effect: 'regression',
  title: 'A container runs as root where runAsNonRoot forbids it',
  explanation:
    'The kubelet does not start a container that has runAsNonRoot and user 0, whether each comes from the container or ' +
    "from its pod. With no user set, the image must name one by number. That is a warning for Docker's official images, " +
    'which start as root, and for an image that stays as it was or that you chose.',
  example: 'The pod becomes runAsNonRoot by default, and your init container runs as user 0.',
  remedy: 'Give the container another user, or runAsNonRoot: false of its own.',
  *check(upgrade) {
    for (const start of changedStartsOf(upgrade)) {
      const standing = new Set(
        rootContainersOf(start.old).map(({ container, user }) => `${describeContainer(container)} ${user}`),
      );
      for (const { container, user } of rootContainersOf(start.workload)) {
        if (standing.has(`${describeContainer(container)} ${user}`)) continue;
        if (user === 'set' || mayBeRoot(upgrade, start, container)) yield runsAsRoot(upgrade, start, container, user);
      }
    }
  },
};

/** The containers that must not run as root, and will or may: by the user that is set, or by their image's. */
function rootContainersOf(workload: Resource | undefined): { container: Part; user: 'set' | 'image' }[] {
  const spec = podSpecOf(workload);
  if (valueAt(spec, 'os.name') === 'windows') return [];
  return containersOfPod({ spec }).flatMap((container): { container: Part; user: 'set' | 'image' }[] => {
    const setting = (name: string): Json | undefined =>
      valueAt(container.value, ['securityContext', name]) ?? valueAt(spec, ['securityContext', name]) ?? undefined;
    if (setting('runAsNonRoot') !== true) return [];
    if (setting('runAsUser') === 0) return [{ container, user: 'set' }];
    return setting('runAsUser') === undefined ? [{ container, user: 'image' }] : [];
  });
}

/** A chart's own new image was made for its settings. */
function mayBeRoot(upgrade: Upgrade, { workload, old }: PodStart, container: Part): boolean {
  const pull = pullsOf(workload).find((each) => each.container.value === container.value);
  if (!pull) return false;
  const isOfficial = pull.registry === 'docker.io' && pull.path.startsWith('library/');
  const staysAsItWas = old !== undefined && pullsOf(old).some(({ image }) => image === pull.image);
  return isOfficial || staysAsItWas || usersStringsOf(upgrade.new).includes(pull.image);
}

function runsAsRoot(upgrade: Upgrade, start: PodStart, container: Part, user: 'set' | 'image'): Detection {
  const who = describeContainer(container);
  return podFinding(upgrade, start, {
    path: [...container.path, 'securityContext', 'runAsUser'],
    cause:
      user === 'set'
        ? `Its ${who} runs as user 0 under runAsNonRoot, so the kubelet does not start it.`
        : `Its ${who} sets no user under runAsNonRoot, so it does not start if its image runs as root, or names its user by a word.`,
    fix: 'Give that container another runAsUser, or runAsNonRoot: false of its own.',
    isDoubtful: user === 'image',
    keys: ['podSecurityContext', 'securityContext'],
  });
}

export const sysctlUnsafe: Rule = {
  id: 'sysctl-unsafe',
  surface: 'manifest',
  effect: 'breaking',
  title: 'A pod starts to set a sysctl that kubelets forbid by default',
  explanation: 'A kubelet fails such a pod with SysctlForbidden, unless its allowedUnsafeSysctls lists the name.',
  example: 'The chart starts to set net.core.somaxconn in the security context of its pods.',
  remedy: "Remove the sysctl through the chart's values, or allow it on the nodes.",
  *check(upgrade) {
    const minor = minorOf(upgrade.cluster.kubeVersion);
    const sysctlsOf = (workload: Resource | undefined): string[] =>
      partsOf({ spec: podSpecOf(workload) }, 'securityContext', 'sysctls').flatMap(
        ({ value }) => asString(value.name) ?? [],
      );
    for (const start of changedStartsOf(upgrade)) {
      const fresh = sysctlsOf(start.workload).filter((name) => !sysctlsOf(start.old).includes(name));
      const unsafe = fresh.filter((name) => !isSafeSysctl(name.replaceAll('/', '.'), minor));
      if (unsafe.length === 0) continue;
      yield podFinding(upgrade, start, {
        path: ['spec', 'securityContext', 'sysctls'],
        cause: `Its pods set ${listOf(unsafe)}, and fail on each node whose kubelet does not allow that.`,
        fix: "Remove the sysctl, or add it to the kubelets' allowedUnsafeSysctls.",
        isDoubtful: true,
      });
    }
  },
};
