// What the versions that the user names say about the APIs that the cluster serves.
import { builtInApis } from '../kubernetes/discovery';
import { guessedApi, isAddOn, joinApis } from '../kubernetes/served-apis';
import type { DeprecationCatalog } from '../model/catalog';
import type { ApiResource } from '../model/cluster';
import type { ClusterVersion } from '../model/readiness';
import { KUBERNETES } from './catalog';
import { targetNamesOf } from './project';
import { entriesFor, statusOf, tooOldFor, versionsOf } from './status';

/** Some add-ons' APIs, with those that the versions under `--target` have, and without those that they lack. */
export function withTargetedApis(apis: readonly ApiResource[], catalog: DeprecationCatalog): ApiResource[] {
  const projects = catalog.versions.size > 0 ? catalog.projects() : [];
  const served: ApiResource[] = [];
  const lacking = new Set<string>();
  for (const project of projects.filter((each) => targetNamesOf(each).some((name) => catalog.versions.has(name)))) {
    const versions = versionsOf(project, catalog);
    for (const entry of entriesFor(project, versions).filter(({ surface }) => surface === 'api')) {
      const { name, kinds = [], replacement, replacementKind } = entry;
      if (statusOf(entry, versions) === 'removed' && !entry.servedAgainBy)
        for (const kind of entry.kinds ?? ['*']) lacking.add(`${name}/${kind}`);
      if (!replacement) continue;
      const successors = replacementKind ? [replacementKind] : kinds;
      if (tooOldFor(entry, versions)) for (const kind of successors) lacking.add(`${replacement}/${kind}`);
      else served.push(...successors.map((kind) => guessedApi(replacement, kind)));
    }
  }
  const isLacking = ({ apiVersion, kind }: ApiResource): boolean =>
    lacking.has(`${apiVersion}/${kind}`) || lacking.has(`${apiVersion}/*`);
  return joinApis(apis, served).filter((api) => isAddOn(api) && !isLacking(api));
}

/** What a cluster serves once Kubernetes is at `version`. Its add-ons stay, and so does what it has switched on. */
export function apisAfterUpgrade(
  { apis }: ClusterVersion,
  version: string,
  catalog: DeprecationCatalog,
): ApiResource[] {
  const removed = (catalog.projects().find(({ name }) => name === KUBERNETES)?.entries ?? []).filter(
    (entry) => entry.surface === 'api' && statusOf(entry, [{ name: KUBERNETES, version }]) === 'removed',
  );
  const isRemoved = ({ apiVersion, kind }: ApiResource): boolean =>
    removed.some(({ name, kinds }) => name === apiVersion && (kinds?.includes(kind) ?? true));
  return joinApis(apis, builtInApis(version)).filter((api) => !isRemoved(api));
}
