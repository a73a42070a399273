// Objects that pass from one deployable to another, which neither deployable's own two sides show.
import { isGitOpsObject } from '../declarations/kinds';
import { type Deployable, familyOf } from '../gitops/deployable';
import { renderDeployable } from '../gitops/render';
import type { Finding } from '../model/finding';
import type { Results } from '../model/report';
import type { Side } from '../model/request';
import { type Resource, type ResourceRef, inNamespace, indexByKey, keyOf } from '../model/resource';
import { isSealed } from '../model/sops';
import { dataDeleted } from '../rules/lifecycle/data-deleted';
import { objectLeftBehind, objectRemoved } from '../rules/lifecycle/object-removed';
import { groupBy } from '../util/collections';
import { CheckError, expectedOnly } from '../util/errors';
import { once } from '../util/memoize';

const REMOVALS = new Set([dataDeleted.id, objectRemoved.id, objectLeftBehind.id]);

export class Moves {
  readonly #before: Map<string, Deployable[]>;
  readonly #families: Map<string, Deployable[]>;
  readonly #deployed = new Map<string, Map<string, Resource>>();

  constructor(before: readonly Deployable[], after: readonly Deployable[]) {
    this.#before = groupBy(
      before.filter(({ unreached }) => !unreached),
      ({ cluster }) => cluster,
    );
    this.#families = groupBy(after, familyKey);
  }

  /** The old side of plain manifests, with those that another deployable has applied so far: they are updated, not made. */
  withArrivals(old: Side | undefined, next: Side, deployable: Deployable): Side | undefined {
    if (next.kind !== 'manifests' || !deployable.declaration || (old && old.kind !== 'manifests')) return old;
    const had = new Set(old?.resources.map((object) => keyIn(deployable, object)));
    const arrivals = next.resources
      .map((object) => keyIn(deployable, object))
      .flatMap((key) => (had.has(key) ? [] : (this.#deployedIn(deployable.cluster).get(key) ?? [])));
    if (arrivals.length === 0) return old;
    return { ...old, kind: 'manifests', resources: [...(old?.resources ?? []), ...arrivals] };
  }

  /** The sources of an Application are applied as one, so what passes between them is not removed. */
  async withoutDepartures(results: Results, deployable: Deployable): Promise<Results> {
    const isRemoval = ({ rule }: Finding): boolean => REMOVALS.has(rule);
    if (!results.findings.some(isRemoval)) return results;
    const siblings = this.#families.get(familyKey(deployable))?.filter((each) => each !== deployable) ?? [];
    const rendered = await Promise.all(siblings.map((sibling) => renderDeployable(sibling).catch(expectedOnly)));
    const kept = indexByKey(rendered.flatMap((objects) => (objects instanceof CheckError ? [] : objects)));
    const stays = ({ resource }: Finding): boolean => resource !== undefined && kept.has(keyIn(deployable, resource));
    return { ...results, findings: results.findings.filter((finding) => !(isRemoval(finding) && stays(finding))) };
  }

  #deployedIn(cluster: string): Map<string, Resource> {
    const applied = ({ declaration, namespace, content: { objects = [] } }: Deployable): Resource[] =>
      (declaration ? objects : [])
        .filter((object) => !isGitOpsObject(object) && !isSealed(object))
        .map((object) => inNamespace(object, object.namespace ?? namespace));
    return once(this.#deployed, cluster, () => indexByKey(this.#before.get(cluster)?.flatMap(applied) ?? []));
  }
}

function familyKey(deployable: Deployable): string {
  return `${deployable.cluster} ${familyOf(deployable)}`;
}

function keyIn({ namespace: home }: Deployable, { apiVersion, kind, name, namespace = home }: ResourceRef): string {
  return keyOf({ apiVersion, kind, name, namespace });
}
