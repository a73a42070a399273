import { type PodStart, changedStartsOf, podSpecOf } from '../../../analysis/pods/starts';
import { addressOf, parseImage } from '../../../kubernetes/image';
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

export const containerRunsAsRoot: Rule = {
  id: 'container-runs-as-root',
  surface: 'manifest',
  effect: 'regression',
  title: 'A container runs as root where runAsNonRoot forbids it',
  explanation:
    'The kubelet does not start a container that has runAsNonRoot and user 0, whether each comes from the container or ' +
    "from its pod. With no user set, the image decides. That is a warning for Docker's official images, which start as root.",
  example: 'The pod becomes runAsNonRoot by default, and your init container runs as user 0.',
  remedy: 'Give the container another user, or runAsNonRoot: false of its own.',
  *check(upgrade) {
    for (const start of changedStartsOf(upgrade)) {
      const standing = new Set(
        rootContainersOf(start.old).map(({ container, user }) => `${describeContainer(container)} ${user}`),
      );
      for (const { container, user } of rootContainersOf(start.workload))
        if (!standing.has(`${describeContainer(container)} ${user}`)) yield runsAsRoot(upgrade, start, container, user);
    }
  },
};

/** The containers that must not run as root, and would. */
function rootContainersOf(workload: Resource | undefined): { container: Part; user: 'set' | 'image' }[] {
  const spec = podSpecOf(workload);
  if (valueAt(spec, 'os.name') === 'windows') return [];
  return containersOfPod({ spec }).flatMap((container): { container: Part; user: 'set' | 'image' }[] => {
    const setting = (name: string): Json | undefined =>
      valueAt(container.value, ['securityContext', name]) ?? valueAt(spec, ['securityContext', name]) ?? undefined;
    if (setting('runAsNonRoot') !== true) return [];
    if (setting('runAsUser') === 0) return [{ container, user: 'set' }];
    const { registry, path } = addressOf(parseImage(asString(container.value.image) ?? '').repository);
    const isOfficial = registry === 'docker.io' && /^library\/[a-z]/.test(path);
    return setting('runAsUser') === undefined && isOfficial ? [{ container, user: 'image' }] : [];
  });
}

function runsAsRoot(upgrade: Upgrade, start: PodStart, container: Part, user: 'set' | 'image'): Detection {
  const who = describeContainer(container);
  return podFinding(upgrade, start, {
    path: [...container.path, 'securityContext', 'runAsUser'],
    cause:
      user === 'set'
        ? `Its ${who} runs as user 0 under runAsNonRoot, so the kubelet does not start it.`
        : `Its ${who} sets no user under runAsNonRoot, so it does not start if its image runs as root, as Docker's official ones do. (OpenShift assigns a user.)`,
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
