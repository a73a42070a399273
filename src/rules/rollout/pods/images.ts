// The images that the pods of each side pull, and what the user's values say about them.
import { isPlaceholder } from '../../../analysis/placeholders';
import { podSpecOf } from '../../../analysis/pods/starts';
import { type Address, addressOf, parseImage } from '../../../kubernetes/image';
import { containersOfPod } from '../../../kubernetes/pod/pod';
import type { Part } from '../../../kubernetes/pods';
import type { Resource } from '../../../model/resource';
import type { Release, Upgrade } from '../../../model/upgrade';
import { asString } from '../../../util/json';
import { memoize } from '../../../util/memoize';
import { scalarsOf } from '../../../util/path';
import { runsOnDeploy } from '../../../kubernetes/hooks';

export interface Pull extends Address {
  readonly workload: Resource;
  readonly container: Part;
  readonly image: string;
  /** As written. */
  readonly repository: string;
}

/** An image that something else fills in later, by a variable, a webhook or an OpenShift trigger, is left out. */
export const pullsOf = memoize((workload: Resource): Pull[] =>
  containersOfPod({ spec: podSpecOf(workload) }).flatMap((container) => {
    const image = asString(container.value.image) ?? '';
    if (['', 'auto'].includes(image.trim()) || image.includes('${') || isPlaceholder(image)) return [];
    const { repository } = parseImage(image);
    return [{ workload, container, image, repository, ...addressOf(repository) }];
  }),
);

export const oldPullsOf = memoize(({ old }: Upgrade): Pull[] =>
  [...old.resources, ...old.hooks.filter(runsOnDeploy)].flatMap(pullsOf),
);

export const usersStringsOf = memoize(({ values }: Release): string[] =>
  scalarsOf(values.merged).flatMap(([, value]) => asString(value) || []),
);

/** Whether one of the user's values is this registry, or an address in it. */
export function namesRegistry(release: Release, registry: string): boolean {
  return usersStringsOf(release).some((value) => value === registry || value.startsWith(`${registry}/`));
}
