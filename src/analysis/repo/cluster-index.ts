// All that a repo declares and renders for one cluster, at one revision.
import { textOf } from '../../declarations/fields';
import { declaresDeployable } from '../../declarations/kinds';
import { apisDefinedBy } from '../../kubernetes/served-apis';
import type { Dependency } from '../../model/dependency';
import type { Engine } from '../../model/engine';
import { type Resource, groupKindOf, isCrd } from '../../model/resource';
import { groupBy } from '../../util/collections';
import { objectsIn } from '../../util/json';
import type { Location } from '../../util/location';
import { lazy } from '../../util/memoize';
import { valueAt } from '../../util/path';
import type { Name } from '../objects';
import { secretMadeBy } from '../references';

/** What applies objects as one: a HelmRelease, a Kustomization, an Application, or an entry point. */
export interface Owner {
  /** Its name in a report. */
  readonly target: string;
  /** The charts of one Application have the same. */
  readonly identity: string;
  readonly declaration?: Resource;
  /** The identity of the owner that applies the declaration. */
  readonly parent?: string;
  readonly location: () => Location;
  readonly engine: Engine;
  readonly dependencies: readonly Dependency[];
  /** What it is known to apply. A chart is rendered only where that can matter. */
  readonly objects: readonly Resource[];
  /** Those among them that it creates and does not keep track of: hooks, and Helm's `crds/`. */
  readonly untracked: ReadonlySet<Resource>;
  readonly isComplete: boolean;
  /** Its objects come from templates, so what there is to change is in its declaration. */
  readonly isChart: boolean;
  /** Whether the repo's templates of its chart hold a word. */
  readonly mentions?: (word: string) => boolean;
  /** The CRDs that its chart has, and that it is told to skip. */
  readonly skippedCrds?: readonly Resource[];
  /** Why it cannot be built, when that is a file or folder which does not exist. */
  readonly missingPath?: string;
}

export interface Applied {
  readonly object: Resource;
  readonly owner: Owner;
  /** The target that answers for it: the one that it declares, else its owner. */
  readonly target: string;
}

export interface ClusterContent {
  /** Those that apply objects to this cluster. */
  readonly owners: readonly Owner[];
  /** Those whose controller runs in this cluster, wherever their objects go. */
  readonly declared: readonly Owner[];
  /** The objects of files that nothing includes. */
  readonly leftOut: readonly Resource[];
  /** Objects that the cluster may well have: a bootstrap script's, and those of an owner that cannot be built now. */
  readonly presumed: readonly Resource[];
  /** The repo is all that Flux reads in this cluster, and not one tenant's among others. */
  readonly isWhole: boolean;
}

export interface ClusterIndex extends ClusterContent {
  readonly applied: readonly Applied[];
  readonly ofKind: (kind: string) => readonly Applied[];
  /** The objects of that name, or that have a controller make it, as a Certificate does its Secret. */
  readonly find: (name: Name) => Applied[];
  readonly findLeftOut: (name: Name) => Resource[];
  readonly isPresumed: (name: Name) => boolean;
  /** By `groupKindOf`. */
  readonly crdsOf: (groupKind: string) => readonly Applied[];
}

/** What the rules on a whole repo judge. */
export interface ClusterChange {
  readonly now: ClusterIndex;
  /** Present when a change is under review. */
  readonly before?: ClusterIndex;
  /** The identities of the owners that the change removes, and whose objects are deleted with them. */
  readonly deleted: ReadonlySet<string>;
}

export function indexCluster(content: ClusterContent): ClusterIndex {
  const declared = groupBy(content.declared, ({ declaration }) => declaration?.body);
  const applied = content.owners.flatMap((owner) =>
    owner.objects.map((object) => {
      const [{ target } = owner] = (declaresDeployable(object) && declared.get(object.body)) || [];
      return { object, owner, target };
    }),
  );
  const byKind = groupBy(applied, ({ object }) => object.kind);
  const crds = lazy(() => {
    const rows = applied
      .filter(({ object }) => isCrd(object))
      .flatMap((entry) =>
        apisDefinedBy([entry.object])
          .slice(0, 1)
          .map((api) => ({ ...entry, api })),
      );
    return groupBy(rows, ({ api }) => groupKindOf(api));
  });
  const findPresumed = finderAmong(content.presumed, (object) => object);
  return {
    ...content,
    applied,
    ofKind: (kind) => byKind.get(kind) ?? [],
    find: finderAmong(applied, ({ object }) => object),
    findLeftOut: finderAmong(content.leftOut, (object) => object),
    isPresumed: (name) => findPresumed(name).length > 0,
    crdsOf: (groupKind) => crds().get(groupKind) ?? [],
  };
}

/** An object with no namespace is found in any: its kind has none, or whoever applies it will give it one. */
function finderAmong<Item>(items: readonly Item[], objectOf: (item: Item) => Resource): (name: Name) => Item[] {
  const byName = lazy(() =>
    groupBy(
      items.flatMap((item) => namesOf(objectOf(item)).map((name) => ({ item, ...name }))),
      ({ kind, name }) => `${kind}/${name}`,
    ),
  );
  return ({ kind, namespace, name }) =>
    (byName().get(`${kind}/${name}`) ?? [])
      .filter((each) => !namespace || !each.namespace || each.namespace === namespace)
      .map(({ item }) => item);
}

/** An object's own name, then those of what a controller makes from it. */
export function namesOf(object: Resource): Name[] {
  const { kind, namespace, name } = object;
  const secret = secretMadeBy(object);
  const artifacts = kind === 'ArtifactGenerator' ? objectsIn(valueAt(object.body, 'spec.artifacts')) : [];
  return [
    { kind, namespace, name },
    ...(secret ? [{ kind: 'Secret', namespace, name: secret }] : []),
    ...artifacts.map((artifact) => ({ kind: 'ExternalArtifact', namespace, name: textOf(artifact.name) ?? '' })),
  ];
}

/** `Secret team/shop`, which also tells one name from another. */
export function describeName({ kind, namespace, name }: Name): string {
  return `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
}

export function describeOwner({ declaration, target }: Owner): string {
  return declaration ? describeName(declaration) : target;
}
