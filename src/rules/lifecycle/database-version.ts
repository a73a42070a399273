import { workloadPairs } from '../../analysis/removals';
import { mountsIn, preparerOf, runsWithApp } from '../../analysis/storage/mounts';
import { valuesKeyFor } from '../../analysis/values-keys';
import { type DatabaseVersion, databaseIn } from '../../kubernetes/databases';
import { parseImage } from '../../kubernetes/image';
import { type Part, containerPairs } from '../../kubernetes/pods';
import { type Resource, labelOf } from '../../model/resource';
import { asString } from '../../util/json';
import type { Rule } from '../rule';

const UPGRADES_FILES = /upgrade|migrat|restore/i;

export const databaseMajorVersion: Rule = {
  id: 'database-major-version',
  surface: 'manifest',
  effect: 'regression',
  title: 'A database changes its major version on the same volume',
  explanation:
    'A database keeps its files in a format of its major version, and another one may refuse to start on them. It is ' +
    'a warning where the new version converts them itself, with no way back, or an init container or hook does.',
  example: 'The default image goes from postgres:15 to postgres:17, and the pod keeps its claim.',
  remedy: 'Pin the old image in your values, upgrade, and migrate the data as a step of its own.',
  *check(upgrade) {
    // A Job or a CronJob with a database's image is its client, such as a backup.
    for (const workload of workloadPairs(upgrade).filter((pair) => !pair.new.kind.endsWith('Job'))) {
      for (const container of containerPairs(workload.old, workload.new)) {
        const [before, after] = [databaseOf(workload.old, container.old), databaseOf(workload.new, container.new)];
        if (!before || before.name !== after?.name || before.major === after.major) continue;
        const earlier = mountsIn(workload.old, container.old).map(({ storage }) => storage);
        const { storage } =
          mountsIn(workload.new, container.new).find((mount) => mount.storage && earlier.includes(mount.storage)) ?? {};
        if (!storage || !runsWithApp(container.new)) continue;
        const [oldImage = '', newImage = ''] = [container.old, container.new].map(({ value }) => asString(value.image));
        const upgrader = preparerOf(upgrade, workload.new, storage, UPGRADES_FILES);
        const key = valuesKeyFor(upgrade, workload.new, 'image.tag');
        const { repository, tag } = parseImage(oldImage);
        const pin =
          key && tag && repository === parseImage(newImage).repository
            ? `Set ${key} to ${tag}`
            : `Pin ${oldImage} in your values`;
        yield {
          resource: workload.new,
          path: [...container.new.path, 'image'],
          effect: upgrader || (after.reads(before.major, after.major) && !before.isTooOld) ? 'breaking' : undefined,
          message: `${after.name} goes from ${before.major} to ${after.major} (${newImage}) on the data in ${storage}. ${after.migration}.${upgrader ? ` It relies on ${upgrader} for that.` : ''}`,
          fix: `${pin} for this upgrade; then back the data up and migrate it.`,
          change: { before: oldImage, after: newImage },
        };
      }
    }
  },
};

/** The version label speaks of the database only in a workload that is named after it. */
function databaseOf(workload: Resource, { value }: Part): DatabaseVersion | undefined {
  const image = asString(value.image) ?? '';
  const isLabelOfImage = parseImage(image).repository.endsWith(`/${labelOf(workload, 'app.kubernetes.io/name')}`);
  return databaseIn(image, isLabelOfImage ? labelOf(workload, 'app.kubernetes.io/version') : undefined);
}
