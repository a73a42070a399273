// Objects that pass from one unit to another, which neither unit's own two sides show.
import { type Unit, familyOf } from '../gitops/deployable';
import { isSealed } from '../gitops/flux/sops';
import { isInstruction } from '../gitops/kinds';
import { renderUnit } from '../gitops/render';
import type { Finding } from '../model/finding';
import type { Results } from '../model/report';
import type { Side } from '../model/request';
import { type Resource, type ResourceRef, inNamespace, indexByKey, keyOf } from '../model/resource';
import { dataDeleted } from '../rules/lifecycle/data-deleted';
import { objectLeftBehind, objectRemoved } from '../rules/lifecycle/object-removed';
import { groupBy } from '../util/collections';
import { CheckError, expectedOnly } from '../util/errors';
import { once } from '../util/once';

const REMOVALS = new Set([dataDeleted.id, objectRemoved.id, objectLeftBehind.id]);

export class Moves {
  readonly #before: Map<string, Unit[]>;
  readonly #families: Map<string, Unit[]>;
  readonly #deployed = new Map<string, Map<string, Resource>>();

  constructor(before: readonly Unit[], after: readonly Unit[]) {
    this.#before = groupBy(
      before.filter(({ unreached }) => !unreached),
      ({ cluster }) => cluster,
    );
    this.#families = groupBy(after, familyKey);
  }

  /** The old side of plain manifests, with those that another unit has applied so far: they are updated, not made. */
  withArrivals(old: Side | undefined, next: Side, unit: Unit): Side | undefined {
    if (next.kind !== 'manifests' || !unit.declaration || (old && old.kind !== 'manifests')) return old;
    const had = new Set(old?.resources.map((object) => keyIn(unit, object)));
    const arrivals = next.resources
      .map((object) => keyIn(unit, object))
      .flatMap((key) => (had.has(key) ? [] : (this.#deployedIn(unit.cluster).get(key) ?? [])));
    if (arrivals.length === 0) return old;
    return { ...old, kind: 'manifests', resources: [...(old?.resources ?? []), ...arrivals] };
  }

  /** The sources of an Application are applied as one, so what passes between them is not removed. */
  async withoutDepartures(results: Results, unit: Unit): Promise<Results> {
    const isRemoval = ({ rule }: Finding): boolean => REMOVALS.has(rule);
    if (!results.findings.some(isRemoval)) return results;
    const siblings = this.#families.get(familyKey(unit))?.filter((each) => each !== unit) ?? [];
    const rendered = await Promise.all(siblings.map((sibling) => renderUnit(sibling).catch(expectedOnly)));
    const kept = indexByKey(rendered.flatMap((objects) => (objects instanceof CheckError ? [] : objects)));
    const stays = ({ resource }: Finding): boolean => resource !== undefined && kept.has(keyIn(unit, resource));
    return { ...results, findings: results.findings.filter((finding) => !(isRemoval(finding) && stays(finding))) };
  }

  #deployedIn(cluster: string): Map<string, Resource> {
    const applied = ({ declaration, namespace, payload: { objects = [] } }: Unit): Resource[] =>
      (declaration ? objects : [])
        .filter((object) => !isInstruction(object) && !isSealed(object))
        .map((object) => inNamespace(object, object.namespace ?? namespace));
    return once(this.#deployed, cluster, () => indexByKey(this.#before.get(cluster)?.flatMap(applied) ?? []));
  }
}

function familyKey(unit: Unit): string {
  return `${unit.cluster} ${familyOf(unit)}`;
}

function keyIn({ namespace: home }: Unit, { apiVersion, kind, name, namespace = home }: ResourceRef): string {
  return keyOf({ apiVersion, kind, name, namespace });
}
