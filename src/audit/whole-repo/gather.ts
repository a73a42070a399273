// Fills the two indexes of a cluster. A chart is rendered only if the change touches it, or something that it may name.
import { takenForGranted } from '../../analysis/repo/absence';
import { type ClusterChange, type ClusterIndex, type Owner, namesOf } from '../../analysis/repo/cluster-index';
import { groupsInUse, groupsOperatedBy, ofNewKinds } from '../../analysis/repo/custom-kinds';
import { readApplication } from '../../declarations/argocd/application';
import { isGitOpsObject } from '../../declarations/kinds';
import { type Deployable, familyOf } from '../../gitops/deployable';
import { apisDefinedBy } from '../../kubernetes/served-apis';
import { type Resource, groupKindOf, groupOf } from '../../model/resource';
import { mapParallel } from '../../sources/parallel';
import { groupBy, isDefined, unique, uniqueBy } from '../../util/collections';
import { CheckError } from '../../util/errors';
import { sameJson } from '../../util/json';
import { inputsDiffer } from '../inputs';
import type { Pair } from '../pairs';
import { type ClusterView, indexOf } from './cluster-view';
import { type Wanted, chartNameOf, chartsThatMention, hasChart } from './mentions';
import type { Renders } from './renders';

type Change = ClusterChange & { readonly before: ClusterIndex };

/** With no change under review, every chart counts. */
export async function gatherCluster(view: ClusterView, renders: Renders): Promise<ClusterChange> {
  await mapParallel(view.deployables.filter(hasChart), (deployable) => renders.add(deployable));
  return { now: indexOf(view, renders), deleted: new Set() };
}

export async function gatherChange(
  base: ClusterView,
  view: ClusterView,
  allPairs: readonly Pair[],
  renders: Renders,
): Promise<ClusterChange> {
  const inSight = new Set([...base.deployables, ...view.deployables]);
  const seen = (deployable?: Deployable): Deployable | undefined =>
    deployable && inSight.has(deployable) ? deployable : undefined;
  const pairs = allPairs.map((pair) => ({ ...pair, old: seen(pair.old), new: seen(pair.new) }));
  const earlier = new Map(pairs.map(({ old, new: next }) => [next, old]));
  const renderUnchanged = (deployable: Deployable): Promise<void> =>
    renders.add(deployable, ...[earlier.get(deployable)].filter(isDefined));

  await mapParallel(pairs, async ({ old, new: next }) => {
    const charts = [old, next].filter(isDefined).filter(hasChart);
    if (!old || !next || charts.length < 2) await Promise.all(charts.map((each) => renders.add(each)));
    else if (await inputsDiffer(old, next)) await renders.addChange(old, next);
    else if (next.content.declaresDeployables) await renderUnchanged(next);
  });

  const deleted = new Set(pairs.flatMap(({ old, deletes }) => (old && deletes ? familyOf(old) : [])));
  const indexed = (): Change => {
    const before = indexOf(base, renders);
    const isUnknown = ({ new: next, isHidden }: Pair): boolean =>
      next ? next.content.failure !== undefined || renders.of(next) instanceof CheckError : isHidden === true;
    const unknown = new Set(pairs.flatMap((pair) => (pair.old && isUnknown(pair) ? familyOf(pair.old) : [])));
    const carriedOver = before.owners.flatMap(({ identity, objects }) => (unknown.has(identity) ? objects : []));
    return { now: indexOf(view, renders, carriedOver), before, deleted };
  };
  const change = indexed();
  const more = (await chartsThatMatter(change, view)).filter((deployable) => !renders.of(deployable));
  if (more.length === 0) return change;
  await mapParallel(more, renderUnchanged);
  return indexed();
}

async function chartsThatMatter(change: Change, { deployables, leftOut }: ClusterView): Promise<Deployable[]> {
  const { now, before } = change;
  const newKinds = ofNewKinds(change).filter(([{ object }]) => now.crdsOf(groupKindOf(object)).length === 0);
  const used = groupsInUse(before);
  // Any chart may be the operator of a group that no manifest has used yet.
  if (newKinds.flat().some(({ object, owner }) => !owner.isChart && !used.has(groupOf(object.apiVersion))))
    return [...deployables, ...leftOut].filter(hasChart);

  const added = now.applied.filter(({ object }) => !isGitOpsObject(object) && before.find(object).length === 0);
  const groups = [...newKinds.map(([{ object }]) => groupOf(object.apiVersion)), ...groupsLeftBehind(change)];
  const wanted: Wanted[] = [
    ...added.map(({ object }) => object),
    ...[...takenForGranted(now)].flatMap(([key, name]) => (takenForGranted(before).has(key) ? [] : [name])),
    ...before.applied.flatMap(({ object }) => namesOf(object).slice(1)).filter((made) => now.find(made).length === 0),
    ...groups.map((name) => ({ name })),
  ];
  return unique([
    ...(await chartsThatMention(
      deployables,
      uniqueBy(wanted, ({ namespace, name }) => `${namespace}/${name}`),
    )),
    ...(await chartsThatMention(
      leftOut,
      unique(groups).map((name) => ({ name })),
    )),
    ...withSameFixedNames(
      added.filter(({ owner }) => owner.isChart),
      deployables,
    ),
    ...ofChangedProjects(change, deployables),
  ]);
}

/** The API groups that lose a CRD or an operator. */
function groupsLeftBehind({ now, before }: Change): string[] {
  const present = new Set(now.owners.map(({ identity }) => identity));
  const crds = before.ofKind('CustomResourceDefinition').filter(({ object }) => now.find(object).length === 0);
  return [
    ...apisDefinedBy(crds.map(({ object }) => object)).map(({ apiVersion }) => groupOf(apiVersion)),
    ...before.owners.filter(({ identity }) => !present.has(identity)).flatMap(groupsOperatedBy),
  ];
}

/** The other releases of a chart that names an object without the release's name. */
function withSameFixedNames(
  added: readonly { object: Resource; owner: Owner }[],
  deployables: readonly Deployable[],
): Deployable[] {
  const charts = deployables.filter(hasChart);
  return [...groupBy(added, ({ owner }) => owner.identity)].flatMap(([identity, entries]) =>
    charts
      .filter((own) => familyOf(own) === identity)
      .flatMap((own) => {
        const fixed = entries.filter(({ object }) => !object.name.includes(own.releaseName));
        const mayClash = ({ namespace }: Deployable): boolean =>
          fixed.some(({ object }) => object.namespace !== own.namespace || namespace === own.namespace);
        return charts.filter((other) => mayClash(other) && chartNameOf(other) === chartNameOf(own));
      }),
  );
}

/** The Applications that move to another project, or whose project changes. */
function ofChangedProjects({ now, before }: Change, deployables: readonly Deployable[]): Deployable[] {
  const projectOf = (index: ClusterIndex, application: Resource | undefined): Resource | undefined =>
    application && index.find({ kind: 'AppProject', name: readApplication(application).project })[0]?.object;
  return deployables.filter(hasChart).filter(({ declaration }) => {
    const project = declaration?.kind === 'Application' && projectOf(now, declaration);
    return project && !sameJson(project.body.spec, projectOf(before, before.find(declaration)[0]?.object)?.body.spec);
  });
}
