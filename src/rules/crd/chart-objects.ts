import { unlessPrepared } from '../../analysis/hooks/preparations';
import { stepOf } from '../../analysis/sequence';
import { isBuiltInGroup } from '../../kubernetes/discovery';
import { engineFor, isLeftAlone } from '../../kubernetes/engine/settings';
import { helmEventsOf, hooksThatRun } from '../../kubernetes/hooks';
import { changesOf, liveObject } from '../../model/changes';
import type { Engine } from '../../model/engine';
import type { NotChecked } from '../../model/finding';
import { type Resource, groupOf, indexByKey, keyOf, sameText } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { listOf } from '../../model/words';
import { unique } from '../../util/collections';
import { sameJson } from '../../util/json';
import { memoize } from '../../util/memoize';
import { type FieldPath, scalarsOf } from '../../util/path';
import type { Detection, Rule } from '../rule';
import {
  type Fault,
  allowingForPlaceholders,
  byField,
  faultsBeyond,
  faultsOf,
  isLoss,
  isRefusal,
  undecided,
} from './faults';
import { applyAdvice, hookThatApplies } from './not-applied';
import { type ShippedCrd, otherCrdOf, shippedCrdOf } from './shipped';

/** A custom resource of the new release, about to be written. */
interface Apply {
  readonly object: Resource;
  readonly old?: Resource;
  readonly isHook: boolean;
  readonly engine: Engine;
  readonly shipped?: ShippedCrd;
}

/** What one CRD does not take of one of the release's objects. */
interface Misfit {
  readonly apply: Apply;
  readonly crd: Resource;
  readonly faults: readonly Fault[];
  /** False when Flux may put the other CRD in force instead. */
  readonly certain: boolean;
}

const appliesOf = memoize((upgrade: Upgrade): Apply[] => {
  const { added, kept } = changesOf(upgrade);
  const oldHooks = indexByKey(upgrade.old.hooks);
  const writes = [
    ...added.map((object) => ({ object, isHook: false })),
    ...kept.map((pair) => ({ object: pair.new, old: pair.old, isHook: false })),
    ...hooksThatRun(upgrade).map((object) => ({ object, old: oldHooks.get(keyOf(object)), isHook: true })),
  ];
  return writes
    .filter(({ object }) => !isBuiltInGroup(groupOf(object.apiVersion)))
    .map((write) => {
      const engine = engineFor(upgrade.engine, write.object, liveObject(upgrade, write.object));
      return { ...write, engine, shipped: shippedCrdOf(upgrade, write.object) };
    });
});

const misfitsOf = memoize((upgrade: Upgrade): Misfit[] =>
  appliesOf(upgrade).flatMap((apply) => misfitsIn(upgrade, apply)),
);

/** The new and changed objects whose CRD is nowhere to be seen. */
function* unjudged(upgrade: Upgrade): Generator<NotChecked> {
  const kinds = appliesOf(upgrade)
    .filter(
      ({ object, old, shipped }) =>
        !shipped && !otherCrdOf(upgrade, object) && !(old && (sameText(old, object) || sameContent(old, object))),
    )
    .map(({ object }) => object.kind);
  if (kinds.length === 0) return;
  yield {
    what: `the validity of the release's ${listOf(unique(kinds), 5)} objects`,
    why: 'their CRD was not found; --objects can supply it',
    limit: 'not-given',
  };
}

function misfitsIn(upgrade: Upgrade, apply: Apply): Misfit[] {
  const { object, old, shipped, engine } = apply;
  if (old && isLeftAlone(engine, object, liveObject(upgrade, object))) return [];
  const before = shipped ? shipped.existing : otherCrdOf(upgrade, object);
  const [first, second] = crdsInForce(apply, before).map((crd) => ({
    apply,
    crd,
    faults: newFaults(upgrade, apply, crd, before),
  }));
  if (!first || !second) return first ? [{ ...first, certain: true }] : [];
  const onlyFirst = faultsBeyond(second.faults, first.faults);
  return [
    { ...first, faults: faultsBeyond(onlyFirst, first.faults), certain: true },
    { ...first, faults: onlyFirst, certain: false },
    { ...second, faults: faultsBeyond(first.faults, second.faults), certain: false },
  ];
}

/** A templated CRD is applied before the objects that it defines, but after the hooks that come first. */
function crdsInForce({ object, shipped, isHook }: Apply, before: Resource | undefined): Resource[] {
  const precedesCrd = isHook && !shipped?.inCrdsFolder && helmEventsOf(object).includes('pre-upgrade');
  const old = before ? [before] : [];
  if (!shipped || shipped.applied === 'no' || precedesCrd) return old;
  return shipped.applied === 'yes' ? [shipped.crd] : [...old, shipped.crd];
}

function newFaults(
  upgrade: Upgrade,
  { object, old, isHook, engine, shipped }: Apply,
  crd: Resource,
  before?: Resource,
): Fault[] {
  const { kubeVersion, live } = upgrade.cluster;
  const sameCrd = crd === before || shipped?.unchanged === true;
  const sameMethod = engine.serverSide === engine.wasServerSide;
  if (old && sameCrd && sameMethod && !before?.live && sameContent(old, object)) return [];

  const current = isHook ? undefined : live ? liveObject(upgrade, object) : old;
  const stored = current?.apiVersion === object.apiVersion ? current.body : current && old?.body;
  const serverSide = engine.serverSide && !engine.replace;
  const faults = faultsOf(object, crd, { kubeVersion, serverSide, stored });
  // What the old release got through with, this model must be wrong about, or a webhook mends.
  const known =
    faults.length > 0 && old && before ? faultsOf(old, before, { kubeVersion, serverSide: engine.wasServerSide }) : [];
  const excused = known.filter(({ kind }) => kind !== 'undeclared' || !crd.live);
  const fresh = faultsBeyond(excused, faults).filter(({ kind }) => kind !== 'transition' || !engine.recreate);
  return allowingForPlaceholders(upgrade, fresh, object, old);
}

/** Labels change with every version of a chart, and no schema judges them. */
function sameContent(a: Resource, b: Resource): boolean {
  return sameJson({ ...a.body, metadata: null }, { ...b.body, metadata: null });
}

function* detect(
  upgrade: Upgrade,
  select: (fault: Fault) => boolean,
  outcome: string,
): Generator<Detection & { path: FieldPath }> {
  for (const { apply, crd, faults, certain } of misfitsOf(upgrade)) {
    const { object, shipped } = apply;
    const isStale = shipped && shipped.applied !== 'yes' && crd !== shipped.crd;
    const which = isStale ? `the old ${crd.name}, which ${certain ? 'stays' : 'may stay'} in force` : crd.name;
    for (const { path, text } of byField(faults.filter(select))) {
      const misfit: Detection & { path: FieldPath } = {
        resource: object,
        path,
        effect: certain ? undefined : 'breaking',
        message: `Under ${which}, ${text}, so ${outcome}.`,
        fix: isStale && !shipped.unchanged ? applyAdvice(upgrade, shipped) : undefined,
      };
      yield unlessPrepared(
        misfit,
        isStale ? hookThatApplies(upgrade, shipped, stepOf(upgrade, object)?.moment) : undefined,
      );
    }
  }
}

export const customResourceRejected: Rule = {
  id: 'custom-resource-rejected',
  surface: 'crd',
  effect: 'rejected',
  title: "The server refuses one of the release's custom resources",
  explanation:
    "The object does not fit the CRD that is in force when it is applied. For a CRD in the chart's templates that is the new one; for one in crds/, Helm leaves the old one. Server-side apply also refuses a field that the CRD does not list.",
  example:
    'The chart\'s Prometheus sets a field that only the new crds/ has, and Helm 4 fails with "field not declared in schema".',
  remedy: 'Apply the new CRD first, or change the values that produce the field.',
  *check(upgrade): Generator<Detection | NotChecked> {
    yield* detect(upgrade, isRefusal, 'the server refuses the object');
    for (const { apply, faults } of misfitsOf(upgrade)) yield* undecided(apply.object, faults);
    yield* unjudged(upgrade);
  },
};

export const customResourcePruned: Rule = {
  id: 'custom-resource-pruned',
  surface: 'crd',
  effect: 'breaking',
  title: "One of the release's custom resources loses a field",
  explanation:
    'The CRD that is in force does not list a field that the object sets. Under client-side apply the upgrade succeeds, and the operator never sees the field. It is a regression when your values set a key of that name.',
  example: "The chart's Cart sets spec.limit, which only the new crds/ has, and Helm 3 prints a warning and goes on.",
  remedy: 'Apply the new CRD first, or change the values that produce the field.',
  *check(upgrade) {
    const usersKeys = new Set(scalarsOf(upgrade.new.values.merged).flatMap(([path]) => path));
    for (const detection of detect(upgrade, isLoss, 'the server drops it')) {
      const isUsers = usersKeys.has(detection.path.at(-1) ?? '');
      yield { ...detection, effect: detection.effect ?? (isUsers ? 'regression' : undefined) };
    }
  },
};
