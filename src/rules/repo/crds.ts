import { isDeleted } from '../../analysis/repo/absence';
import { type Applied, type ClusterChange, type Owner, describeOwner } from '../../analysis/repo/cluster-index';
import { customResourcesIn, groupsInUse, groupsOperatedBy, ofNewKinds } from '../../analysis/repo/custom-kinds';
import { appliedStep, chainOf, waitsIn } from '../../analysis/repo/waits';
import { readApplication } from '../../declarations/argocd/application';
import { syncOptionsOn } from '../../kubernetes/engine/settings';
import { podTemplateOf } from '../../kubernetes/pods';
import { apisDefinedBy, guessedApi } from '../../kubernetes/served-apis';
import type { NotChecked } from '../../model/finding';
import { type Resource, describeResource, groupKindOf, groupOf } from '../../model/resource';
import { listOf } from '../../model/words';
import { uniqueBy } from '../../util/collections';
import { isSlip } from '../../util/suggest';
import type { Detection, Rule } from '../rule';
import { placeOf } from './cluster-rule';

type Verdict = Pick<Detection, 'message' | 'fix' | 'effect'>;

const SKIP_DRY_RUN = 'SkipDryRunOnMissingResource=true';

export const crdNotInstalled: Rule<ClusterChange> = {
  id: 'crd-not-installed',
  surface: 'manifest',
  effect: 'rejected',
  title: 'A custom resource is applied without its CRD',
  explanation:
    'Flux and Argo CD try every object in a dry run first, so a custom resource stops the very Kustomization or Application that would bring its operator. It is an error too when the CRD lies in a file that nothing includes, or is switched off in its chart. A new kind whose CRD the repo shows nowhere is a warning.',
  example: "An operator's HelmRelease and the first object of its kind arrive in one Kustomization.",
  remedy: "Put the custom resources in a Kustomization of their own, which depends on the operator's.",
  *check(change) {
    for (const entries of ofNewKinds(change)) {
      const kind = groupKindOf(entries[0].object);
      if (definedAmong(change.now.presumed, kind)) continue;
      const crds = change.now.crdsOf(kind);
      for (const entry of uniqueBy(entries, ({ owner }) => owner.identity)) {
        const verdict = crds.length > 0 ? tooEarly(change, entry, crds) : undefinedKind(change, entry);
        if (verdict && 'why' in verdict) yield verdict;
        // With no base, the cluster may have had the CRD from elsewhere all along.
        else if (verdict)
          yield { ...placeOf(entry, ['kind']), ...verdict, ...(!change.before && { effect: 'breaking' }) };
      }
    }
  },
};

function definedAmong(objects: readonly Resource[], kind: string): Resource | undefined {
  return objects.find((object) => apisDefinedBy([object]).some((api) => groupKindOf(api) === kind));
}

function tooEarly({ now }: ClusterChange, { object, owner }: Applied, crds: readonly Applied[]): Verdict | undefined {
  const isArgo = owner.engine.name === 'argocd';
  const options = isArgo && owner.declaration ? readApplication(owner.declaration).syncOptions : [];
  if (!owner.declaration || (isArgo && [...options, ...syncOptionsOn(object)].includes(SKIP_DRY_RUN))) return undefined;
  const waitsForIt = (supplier: Owner): boolean =>
    supplier.identity !== owner.identity &&
    chainOf(waitsIn(now), appliedStep(supplier), appliedStep(owner)) !== undefined;
  const [first] = crds;
  if (!first || !crds.every((crd) => waitsForIt(crd.owner))) return undefined;
  return {
    message: `Its CRD comes with ${describeOwner(first.owner)}, which is not applied before ${describeOwner(owner)} is. That fails on the unknown kind ${object.kind}, so neither ever is.`,
    fix: isArgo
      ? `Give it a later sync wave and the sync option ${SKIP_DRY_RUN}, or an Application of its own.`
      : "Move it to a Kustomization that depends on the operator's, and not the other way round.",
  };
}

function undefinedKind({ now, before }: ClusterChange, { object, owner }: Applied): Verdict | NotChecked | undefined {
  const [kind, group] = [groupKindOf(object), groupOf(object.apiVersion)];
  const lack = `Nothing that is applied installs the CRD of ${kind}`;
  const held = definedAmong(now.leftOut, kind);
  if (held)
    return {
      message: `${lack}. It comes with ${held.origin?.file}, which nothing includes.`,
      fix: 'Include that file, in a step that is applied earlier.',
    };

  // A group that the cluster has from outside the repo may well have this kind too.
  const siblings = apisDefinedBy(now.ofKind('CustomResourceDefinition').map((crd) => crd.object)).filter(
    (api) => groupOf(api.apiVersion) === group,
  );
  if (siblings.length === 0 && before && groupsInUse(before).has(group)) return undefined;
  const meant = siblings.find((api) => isSlip(object.kind, api.kind));
  if (meant) return { message: `${lack}; did you mean "${meant.kind}"?` };
  const name = `${guessedApi(object.apiVersion, object.kind).plural}.${group}`;
  const withholder = now.owners.find(
    (each) =>
      definedAmong(each.skippedCrds ?? [], kind) ??
      (each.isChart && each.isComplete && each.mentions?.(`name: ${name}`)),
  );
  if (withholder)
    return {
      message: `${lack}. The chart of ${describeOwner(withholder)} has it, and its settings leave it out.`,
      fix: "Turn that chart's CRDs on.",
    };
  if (!before || owner.isChart) return undefined;
  if (now.owners.some(({ isComplete }) => !isComplete))
    return {
      what: `whether a chart installs the CRD of ${kind}`,
      why: 'not every release could be rendered',
      limit: 'unchanged',
    };
  return {
    effect: 'breaking',
    message: `${lack}. It is refused unless the cluster has that from elsewhere.`,
    fix: 'Install its operator first.',
  };
}

export const operatorRemoved: Rule<ClusterChange> = {
  id: 'operator-removed',
  surface: 'manifest',
  effect: 'data-loss',
  title: 'An operator goes, and its custom resources stay',
  explanation:
    'When the CRD is deleted with the operator, every object of its kind is deleted, and what applies them fails from then on. When the CRD stays, nothing acts on them any more, which is a regression. That is a warning where a release that was not rendered may take over.',
  example: "The HelmRelease of a database operator is removed, and an app's folder still has its Cluster.",
  remedy: 'Remove the custom resources first, while the operator can still clean up after them.',
  *check(change) {
    const { now, before } = change;
    if (!before) return;
    const present = new Set(now.owners.map(({ identity }) => identity));
    const gone = before.owners.filter(
      ({ identity, objects }) => !present.has(identity) && !objects.some((object) => now.isPresumed(object)),
    );
    for (const [kind, entries] of customResourcesIn(now)) {
      const crds = now.crdsOf(kind).length > 0 || definedAmong(now.presumed, kind) ? [] : before.crdsOf(kind);
      const verdict = withoutOperator(change, groupOf(entries[0].object.apiVersion), crds, gone);
      const others = entries.slice(1).map(({ object }) => describeResource(object));
      const more = others.length > 0 ? ` The same goes for ${listOf(others)}.` : '';
      if (verdict) yield { ...placeOf(entries[0], ['kind']), ...verdict, message: verdict.message + more };
    }
  },
};

/** `dropped` are the kind's CRDs that leave the repo, and `gone` the owners that do. */
function withoutOperator(
  change: ClusterChange,
  group: string,
  dropped: readonly Applied[],
  gone: readonly Owner[],
): Verdict | undefined {
  const { now, before } = change;
  const fix = 'Remove these objects first, or keep the operator.';
  const deleted = dropped.find((crd) => isDeleted(change, crd));
  if (deleted)
    return {
      fix,
      message: `It stays in the repo, and its CRD is deleted with what ${describeOwner(deleted.owner)} applied. So it is deleted too, and cannot be applied again.`,
    };

  const shipped = (owner: Owner): boolean => dropped.some((crd) => crd.owner === owner);
  const operator = gone.find(
    (owner) =>
      (shipped(owner) || groupsOperatedBy(owner).includes(group)) &&
      owner.objects.some(
        (object) => podTemplateOf(object) && now.find(object).length === 0 && isDeleted(change, { object, owner }),
      ),
  );
  if (!operator || now.owners.some((owner) => groupsOperatedBy(owner).includes(group))) return undefined;
  const known = new Set(before?.owners.map(({ identity }) => identity));
  const mayTakeOver = now.owners.some(
    ({ isComplete, identity }) => !isComplete && (!shipped(operator) || !known.has(identity)),
  );
  return {
    fix,
    effect: mayTakeOver ? 'breaking' : 'regression',
    message: `It stays in the repo, and its operator goes with ${describeOwner(operator)}, so nothing acts on it any more.`,
  };
}
