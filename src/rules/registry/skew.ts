import type { Assessment } from '../../analysis/registry/assessment';
import { isAtLeast } from '../../deprecations/versions';
import { describePin } from '../../deprecations/wording';
import { uniqueBy } from '../../util/collections';
import type { Rule } from '../rule';
import { byFinding, describeApi } from './detections';

export const apiTooNew: Rule<Assessment> = {
  id: 'api-too-new',
  surface: 'registry',
  effect: 'rejected',
  title: 'An API version is newer than what reads it',
  explanation:
    'An object has moved to a replacement API, but a version that is pinned or targeted is older than that API. Where the same component is also pinned at a version that has the API, it is a warning: the two may serve different clusters.',
  example: 'A policy is written in halos.dev/v1, and halo-server is pinned at 0.0.9.',
  remedy: 'Upgrade the component first, then the files.',
  *check({ early }) {
    for (const group of byFinding(uniqueBy(early, ({ resource }) => resource))) {
      const [{ project, entry, resource, tooOld, versions }] = group;
      const since = entry.replacementSince ?? '';
      const mixed = versions.some(({ name, version }) => name === tooOld.name && isAtLeast(version, since));
      yield {
        resource,
        path: ['apiVersion'],
        effect: mixed ? 'breaking' : 'rejected',
        message: `${describeApi(resource.apiVersion, group)} came with ${project.title} ${since}, so ${describePin(project, tooOld)} refuses it.`,
        fix: `Upgrade ${tooOld.name} to ${since} or later before this is applied.`,
      };
    }
  },
};

export const migrationSideEffect: Rule<Assessment> = {
  id: 'migration-side-effect',
  surface: 'registry',
  effect: 'note',
  title: 'The move to a new API has a side effect',
  explanation: "A project's policy names something else that changes when its components learn a new API version.",
  example: 'The first Halos release after the upgrade gets a new content digest, though the policy is the same.',
  remedy: 'Expect it, and tell whoever watches for such changes.',
  *check({ uses, early }) {
    const moving = [...uses.filter(({ entry }) => entry.surface === 'api'), ...early];
    for (const { project } of uniqueBy(moving, (use) => use.project)) {
      const message = project.policy?.skew?.note;
      if (message) yield { path: project.name, message };
    }
  },
};
