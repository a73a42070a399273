// What makes kustomize-controller fail a Kustomization that Kustomize itself builds.
import { join, relative } from 'node:path';
import type { FluxBehaviour } from '../../declarations/behaviour';
import { locationOf } from '../../declarations/fields';
import { type WrittenReference, describeReference } from '../../declarations/flux/references';
import type { ReleaseChart } from '../../declarations/flux/release-chart';
import { ignoreRulesOf } from '../../declarations/flux/sources';
import { builtInApis } from '../../kubernetes/discovery';
import { apisDefinedBy } from '../../kubernetes/served-apis';
import { NEWEST_MINOR } from '../../kubernetes/version';
import type { ApiResource } from '../../model/cluster';
import type { Refusal } from '../../model/refusal';
import { type Resource, groupKindOf, groupOf, refOf } from '../../model/resource';
import { isFolder } from '../../sources/files';
import { kustomizationFile } from '../../sources/kustomize/file';
import type { Stage } from '../../sources/kustomize/stage';
import { nameIn } from '../../sources/tree';
import { asString } from '../../util/json';
import { formatPath, scalarsOf } from '../../util/path';
import { didYouMean } from '../../util/suggest';
import type { Folder } from '../artifact';
import { ignoredIn } from './source-ignore';
import type { PostBuild, Substituted } from './substitute';

const IDENTIFIER = /^[A-Za-z_]\w*$/;
/** All of Flux's own kinds are namespaced. */
const FLUX_GROUP = /\.toolkit\.fluxcd\.io$/;

/** `written` is the object before substitution, which shows where each variable is used. */
export function unsetVariables(
  written: Resource,
  { resource, unset }: Substituted,
  { variables }: PostBuild,
  flux: FluxBehaviour,
): Refusal[] {
  return unset.map((name) => {
    const use = new RegExp(`(?<!\\$)\\$\\{#?${name}\\b`);
    const outcome = flux.strictSubstitution ? 'the whole Kustomization fails' : 'it becomes empty';
    return {
      rule: 'variable-undefined',
      resource: refOf(resource),
      path: `\${${name}}`,
      message: `Nothing sets the variable ${name}, so ${outcome} (${flux.basis})${didYouMean(name, [...variables.keys()]) || '.'}`,
      fix: `Set it in postBuild, or write $\${${name}} to keep the text as it is.`,
      location: () =>
        locationOf(written, scalarsOf(written.body).find(([, value]) => use.test(asString(value) ?? ''))?.[0]),
      isTolerated: !flux.strictSubstitution,
    };
  });
}

/** One such name fails the build, even if nothing uses it. */
export function invalidVariableNames(kustomization: Resource, { variables }: PostBuild): Refusal[] {
  return [...variables]
    .filter(([name]) => !IDENTIFIER.test(name))
    .map(([name, { from }]) => ({
      rule: 'build-refused',
      resource: refOf(kustomization),
      path: formatPath(['spec', 'postBuild', name]),
      message: `The variable ${name}${from ? ` of ${describeReference(from)}` : ''} has a name that is no identifier, so the whole Kustomization fails.`,
      fix: `Rename it, for example to ${name.replace(/^(?=\d)|\W/g, '_')}.`,
      location: () => locationOf(kustomization, from?.path ?? ['spec', 'postBuild', 'substitute', name]),
    }));
}

/** Only a kind that is known to be namespaced counts: a built-in one, one of Flux's, or one among `apis`. */
export function objectsWithoutNamespace(objects: readonly Resource[], apis: readonly ApiResource[] = []): Refusal[] {
  const bare = objects.filter(({ namespace }) => namespace === undefined);
  if (bare.length === 0) return [];
  const known = [...builtInApis(`1.${NEWEST_MINOR}`), ...apis, ...apisDefinedBy(objects)];
  const namespaced = new Set(known.filter((api) => api.namespaced).map(groupKindOf));
  return bare
    .filter((object) => namespaced.has(groupKindOf(object)) || FLUX_GROUP.test(groupOf(object.apiVersion)))
    .map((object) => ({
      rule: 'namespace-unset',
      resource: refOf(object),
      path: 'metadata.namespace',
      message: 'It has no namespace and Flux gives it none, so the whole Kustomization fails.',
      fix: "Set metadata.namespace, or the Kustomization's targetNamespace.",
      location: () => locationOf(object, ['metadata']),
    }));
}

/** The files that a build names, and that never reach the controller. A folder counts as its kustomization.yaml. */
export function ignoredFiles(
  kustomization: Resource,
  { references = [] }: Stage,
  folder: Folder,
  isIgnored: (file: string) => boolean,
): Refusal[] {
  const top = { place: folder, location: () => locationOf(kustomization, ['spec', 'path']) };
  const hidden = [top, ...references].filter(({ place: { tree, path } }) => {
    const file = isFolder(path) ? kustomizationFile(path) : path;
    return tree === folder.tree && file !== undefined && isIgnored(file);
  });
  const isBelowAnother = (path: string): boolean => hidden.some(({ place }) => path.startsWith(`${place.path}/`));
  return hidden
    .filter(({ place }) => !isBelowAnother(place.path))
    .map(({ place, location }) => leftOut(kustomization, { ...place, root: folder.root }, location));
}

/** The same for a HelmRelease's chart that lies in a git source. */
export function ignoredChart(
  release: Resource,
  { source, location }: ReleaseChart,
  folder: Folder | undefined,
): Refusal[] {
  const isIgnored = folder && ignoredIn(folder, ignoreRulesOf(source))(join(folder.path, 'Chart.yaml'));
  return isIgnored ? [leftOut(release, folder, location)] : [];
}

function leftOut(holder: Resource, { tree, root, path }: Folder, location: Refusal['location']): Refusal {
  return {
    rule: 'build-refused',
    resource: refOf(holder),
    path: nameIn(tree, path),
    message: `The source's ignore rules leave out ${nameIn(tree, path)}, so Flux cannot find it.`,
    fix: `Add !/${relative(root, path)} to .sourceignore, or to the source's spec.ignore.`,
    location,
  };
}

/** An entry of `valuesFrom` or `substituteFrom` that the cluster lacks. `doubt` says what may yet bring it. */
export function absentSource(holder: Resource, reference: WrittenReference, doubt?: string): Refusal {
  return {
    rule: 'values-source-missing',
    resource: refOf(holder),
    path: formatPath(reference.path),
    message: `${describeReference(reference)} is neither in the cluster nor in this change, so Flux stops at the ${holder.kind}.`,
    fix: 'Correct the name, create it first, or set optional: true.',
    location: () => (holder.origin ? locationOf(holder, reference.path) : undefined),
    doubt,
  };
}
