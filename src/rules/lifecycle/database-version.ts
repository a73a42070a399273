import { claimsOf } from '../../analysis/claims';
import { workloadPairs } from '../../analysis/removals';
import { databaseIn } from '../../kubernetes/databases';
import { type Part, containerPairs, partsAt, podTemplateOf } from '../../kubernetes/pods';
import type { Resource } from '../../model/resource';
import { asString } from '../../util/json';
import { valueAt } from '../../util/path';
import type { Rule } from '../rule';

export const databaseMajorVersion: Rule = {
  id: 'database-major-version',
  surface: 'manifest',
  effect: 'breaking',
  title: 'A database changes its major version on the same volume',
  explanation:
    'A database keeps its files in a format of its major version. Another one may refuse to start on them, or convert ' +
    'them with no way back.',
  example: 'The default image goes from postgres:15 to postgres:17, and the pod keeps its claim.',
  remedy: 'Pin the old image in your values, upgrade, and migrate the data as a step of its own.',
  *check(upgrade) {
    for (const workload of workloadPairs(upgrade)) {
      for (const container of containerPairs(workload.old, workload.new)) {
        const [oldImage = '', newImage = ''] = [container.old, container.new].map(({ value }) => asString(value.image));
        const [before, after] = [databaseIn(oldImage), databaseIn(newImage)];
        if (!before || before.name !== after?.name || before.major === after.major) continue;
        if (container.new.path.includes('initContainers')) continue;
        const earlier = storageOf(workload.old, container.old);
        const shared = storageOf(workload.new, container.new).find((storage) => earlier.includes(storage));
        if (!shared) continue;
        yield {
          resource: workload.new,
          path: [...container.new.path, 'image'],
          message: `${after.name} goes from ${before.major} to ${after.major} (${newImage}) on the data in ${shared}. ${after.migration}.`,
          fix: `Pin ${oldImage} in your values for this upgrade; then back the data up and migrate it.`,
          change: { before: oldImage, after: newImage },
        };
      }
    }
  },
};

/** The lasting storage that a container mounts. */
function storageOf(workload: Resource, container: Part): string[] {
  const claims = claimsOf(workload);
  const volumes = partsAt(podTemplateOf(workload), ['spec', 'volumes']);
  return partsAt(container, ['volumeMounts']).flatMap(({ value: { name } }) => {
    const claim = claims.get(asString(name) ?? '');
    if (claim) return [`claim ${claim}`];
    const volume = volumes.find(({ value }) => value.name === name)?.value;
    return ['hostPath', 'nfs'].flatMap((type) => {
      const path = asString(valueAt(volume, [type, 'path']));
      return path ? [`${type} ${path}`] : [];
    });
  });
}
