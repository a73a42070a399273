// A name that the repo does not define may exist outside it. This tells when the repo shows that it does not.
import { isControllerKind } from '../../declarations/crds';
import { engineFor, isExemptFrom } from '../../kubernetes/engine/settings';
import { isAddOn } from '../../kubernetes/served-apis';
import { type Resource, annotationOf, isCrd } from '../../model/resource';
import { asObject } from '../../util/json';
import { memoize } from '../../util/memoize';
import { scalarsOf, valueAt } from '../../util/path';
import { isSlip } from '../../util/suggest';
import type { Name } from '../objects';
import { SECRET_MAKERS } from '../reference-fields';
import { KEEP_POLICY } from '../removals';
import { type Applied, type ClusterChange, type ClusterIndex, describeName, namesOf } from './cluster-index';
import { needsOf } from './needs';

export type Absence =
  | { readonly cause: 'left-out'; readonly held: Resource }
  | { readonly cause: 'removed'; readonly former: Applied; readonly stays: boolean; readonly successor?: Name }
  /** Kustomize's generators add a hash to the name. */
  | { readonly cause: 'hashed' | 'near-miss'; readonly meant: Name }
  | { readonly cause: 'unknown' };

const HASH = /-[bcdfghkmt2456789]{10}$/;
const COPIED_BY = /reflector|replicat|kubed|kyverno/;
/** These kinds only read the names that they hold. */
const MAKES_NOTHING = /(?:Monitor|PrometheusRule|Route|Dashboard|Gateway|Issuer)$/;

/** Undefined when it exists, or is as likely to as before. */
export function absenceOf(change: ClusterChange, target: Name): Absence | undefined {
  const { now, before } = change;
  if (exists(now, target) || (before && takenForGranted(before).has(describeName(target)))) return undefined;
  const [held] = now.findLeftOut(target);
  const [former] = before?.find(target) ?? [];
  const absence: Absence = held
    ? { cause: 'left-out', held }
    : former
      ? { cause: 'removed', former, stays: !isDeleted(change, former), successor: successorOf(change, former, target) }
      : nearMissOf(change, target);
  return absence.cause === 'unknown' || !mayBeMade(now, target) ? absence : undefined;
}

export function exists(index: ClusterIndex, target: Name): boolean {
  return index.find(target).length > 0 || index.isPresumed(target);
}

function wantedIn(index: ClusterIndex): Name[] {
  return [
    ...needsOf(index).map(({ reference }) => reference.target),
    ...index.declared.flatMap(({ dependencies }) => dependencies.map(({ target }) => target)),
  ];
}

/** What a revision names and does not define. Where it is deployed, something else brings that. */
export const takenForGranted = memoize((index: ClusterIndex): Map<string, Name> => {
  const absent = wantedIn(index).filter((target) => !exists(index, target));
  return new Map(absent.map((target) => [describeName(target), target]));
});

const inUse = memoize((index: ClusterIndex) => new Set(wantedIn(index).map(describeName)));

/** Whether the controller deletes an object that the change takes out of the repo. */
export function isDeleted({ now, deleted }: ClusterChange, { object, owner }: Omit<Applied, 'target'>): boolean {
  const { engine } = now.owners.find(({ identity }) => identity === owner.identity) ?? {};
  if (owner.untracked.has(object)) return false;
  if (owner.engine.helmRelease && annotationOf(object, KEEP_POLICY) === 'keep') return false;
  // Nothing says how an entry point is applied, so what leaves one is taken to be deleted.
  if (!owner.declaration) return true;
  if (engine) return engineFor(engine, object).prune;
  if (!deleted.has(owner.identity)) return false;
  return owner.engine.name === 'argocd'
    ? !isCrd(object) && !isExemptFrom('Delete', owner.engine, object)
    : engineFor({ ...owner.engine, prune: true }, object).prune;
}

/** The new object of that kind that is written in the same file, or has the same name elsewhere. */
function successorOf({ now, before }: ClusterChange, former: Applied, target: Name): Name | undefined {
  const added = now
    .ofKind(former.object.kind)
    .flatMap(({ object }) => namesOf(object).map((name) => ({ name, file: object.origin?.file })))
    .filter(({ name }) => name.kind === target.kind && before?.find(name).length === 0);
  const likely = added.filter(({ name, file }) => name.name === target.name || file === former.object.origin?.file);
  return (likely.length === 1 ? likely[0] : added.length === 1 ? added[0] : undefined)?.name;
}

function nearMissOf({ now, before }: ClusterChange, target: Name): Absence {
  const { kind, namespace, name } = target;
  const makers = kind === 'Secret' ? [...SECRET_MAKERS.keys()] : [];
  const ofKind = [
    ...[kind, ...makers].flatMap((each) => now.ofKind(each).flatMap(({ object }) => namesOf(object))),
    ...(before ? takenForGranted(before).values() : []),
  ].filter((each) => each.kind === kind);
  const beside = ofKind.filter((each) => !namespace || !each.namespace || each.namespace === namespace);
  const hashed = beside.find((each) => HASH.test(each.name) && each.name.replace(HASH, '') === name);
  if (hashed) return { cause: 'hashed', meant: hashed };

  const isData = kind === 'Secret' || kind === 'ConfigMap';
  // One that serves another object already is no sign of a slip: such Secrets are often made outside, one for each.
  const isFree = (each: Name): boolean => !isData || !inUse(now).has(describeName(each));
  const siblings = isData ? ['Secret', 'ConfigMap'] : /Repository$/.test(kind) ? SOURCES : [];
  const meant =
    beside.find((each) => isSlip(name, each.name) && (kind === 'ConfigMap' || isFree(each))) ??
    siblings.map((other) => ({ ...target, kind: other })).find((each) => now.find(each).length > 0 && isFree(each)) ??
    ofKind.find((each) => each.name === name && (kind === 'ConfigMap' || isFree(each)));
  return meant ? { cause: 'near-miss', meant } : { cause: 'unknown' };
}

const SOURCES = ['GitRepository', 'HelmRepository', 'OCIRepository'];

/** Whether an operator may make the Secret or ConfigMap from a custom resource, or copy it from another namespace. */
function mayBeMade(index: ClusterIndex, target: Name): boolean {
  const { kind, namespace, name } = target;
  if (kind !== 'Secret' && kind !== 'ConfigMap') return false;
  const isCopied = index
    .find({ kind, name })
    .some(({ object }) => scalarsOf(object.body).some(([path]) => COPIED_BY.test(String(path.at(-1)))));
  const readers = new Set(needsOf(index).flatMap((need) => (need.reference.target.name === name ? [need.object] : [])));
  const makes = (object: Resource): boolean =>
    object.name === name ||
    (kind === 'Secret' && name.startsWith(`${object.name}-`) && /Cluster$|User$|Claim$/.test(object.kind)) ||
    (!readers.has(object) && scalarsOf(asObject(valueAt(object.body, 'spec'))).some(([, value]) => value === name));
  return (
    isCopied ||
    index.applied.some(
      ({ object }) =>
        (object.namespace ?? namespace) === namespace &&
        isAddOn(object) &&
        !isControllerKind(object) &&
        !SECRET_MAKERS.has(object.kind) &&
        !MAKES_NOTHING.test(object.kind) &&
        makes(object),
    )
  );
}
