import {
  type ArgoBehaviour,
  type FluxBehaviour,
  type StatedVersion,
  argoBehaviour,
  fluxBehaviour,
} from '../declarations/behaviour';
import { locationOf, textOf } from '../declarations/fields';
import { FLUX_INSTANCE } from '../declarations/kinds';
import { pinsOf } from '../deprecations/pins';
import { projectNamed } from '../deprecations/project';
import { compareVersions } from '../deprecations/versions';
import type { DeprecationCatalog, VersionPin } from '../model/catalog';
import { type Resource, groupKindOf } from '../model/resource';
import { lazy, once } from '../util/memoize';
import { valueAt } from '../util/path';
import { clusterNamedBy } from './clusters';
import { type NamedText, type Survey, writtenObjects } from './survey';

const INSTALLS_CONTROLLER = /source-controller|FluxInstance|flux2|argoproj\/argocd|argo-cd/;
const SETS_FLAGS = /feature-?gates|load[-_]restrictor|Substitutions=|DigestTracking=|Helm3Defaults=/i;
const INSTALL_MANIFEST = /argoproj\/argo-cd\b\S*?(?:\/|ref=)v(\d+\.\d+\.\d+)/;

/** The versions and settings of Flux and Argo CD in each cluster: from `--target`, else from the repo. */
export class Controllers {
  readonly #flux = new Map<string, FluxBehaviour>();
  readonly #argo = new Map<string, ArgoBehaviour>();
  readonly #pins: () => VersionPin[];
  readonly #settings: NamedText[];

  constructor(
    { files, kustomizations }: Pick<Survey, 'files' | 'kustomizations'>,
    private readonly catalog: DeprecationCatalog | undefined,
  ) {
    this.#settings = [...files, ...kustomizations].filter(({ text }) => SETS_FLAGS.test(text));
    this.#pins = lazy(() => {
      const resources = writtenObjects(files.filter(({ text }) => INSTALLS_CONTROLLER.test(text)));
      const known = catalog && resources.length > 0 ? pinsOf({ resources }, catalog) : [];
      return [...known, ...resources.flatMap(minorOfInstance), ...kustomizations.flatMap(installManifestPin)];
    });
  }

  flux(cluster: string): FluxBehaviour {
    return once(this.#flux, cluster, () => fluxBehaviour(this.#versionOf('flux', cluster), this.#settingsOf(cluster)));
  }

  argo(cluster: string): ArgoBehaviour {
    return once(this.#argo, cluster, () =>
      argoBehaviour(this.#versionOf('argocd', cluster), this.#settingsOf(cluster)),
    );
  }

  #versionOf(project: string, cluster: string): StatedVersion | undefined {
    const targeted = targetedVersion(this.catalog, project);
    if (targeted) return targeted;
    // A chart version that is past the registry's table may hold any later version.
    const pins = this.#pins().filter(({ name, orLater }) => name === project && (!orLater || orLater.before));
    const [newest] = ofCluster(pins, cluster, ({ location }) => location?.file ?? '').sort((a, b) =>
      compareVersions(b.version, a.version),
    );
    return newest && { version: newest.version, from: newest.location?.file ?? 'the repo' };
  }

  #settingsOf(cluster: string): string {
    return this.#settings
      .filter(({ name }) => ['', ...cluster.split('/')].includes(clusterNamedBy(name)))
      .map(({ text }) => text)
      .join('\n');
  }
}

export function targetedVersion(catalog: DeprecationCatalog | undefined, project: string): StatedVersion | undefined {
  const known = catalog?.versions.size ? projectNamed(catalog.projects(), project) : undefined;
  const version = [project, ...(known?.recognise.aliases ?? [])]
    .map((name) => catalog?.versions.get(name))
    .find(Boolean);
  return version ? { version, from: '--target' } : undefined;
}

/** What lies in the cluster's own folder, else what lies in no other cluster's. */
function ofCluster<Item>(items: readonly Item[], cluster: string, fileOf: (item: Item) => string): Item[] {
  const own = items.filter((item) => cluster !== '' && `/${fileOf(item)}`.includes(`/${cluster}/`));
  return own.length > 0 ? own : items.filter((item) => !cluster || !clusterNamedBy(fileOf(item)));
}

/** A FluxInstance may follow the patches of one minor version: `2.7.x`. */
function minorOfInstance(resource: Resource): VersionPin[] {
  const range =
    groupKindOf(resource) === FLUX_INSTANCE ? textOf(valueAt(resource.body, 'spec.distribution.version')) : undefined;
  const version = /^v?(\d+\.\d+)\.[x*]$/.exec(range ?? '')?.[1];
  return version ? [{ name: 'flux', version, location: locationOf(resource) }] : [];
}

/** Argo CD is commonly installed from the manifest at one of its tags. */
function installManifestPin({ name: file, text }: NamedText): VersionPin[] {
  const version = INSTALL_MANIFEST.exec(text)?.[1];
  return version ? [{ name: 'argocd', version, location: { file } }] : [];
}
