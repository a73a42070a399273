import { type Absence, absenceOf, exists } from '../../analysis/repo/absence';
import { type ClusterChange, type ClusterIndex, describeName } from '../../analysis/repo/cluster-index';
import { type Need, needsOf } from '../../analysis/repo/needs';
import { dataOf } from '../../kubernetes/keyed-data';
import type { Effect } from '../../model/finding';
import { keyOf } from '../../model/resource';
import { listOf } from '../../model/words';
import { uniqueBy } from '../../util/collections';
import type { Detection, Rule } from '../rule';
import { explainAbsence } from './absence-wording';
import { type Fault, broughtAbout, placeOf } from './cluster-rule';

/** Only a repo makes these, where it is all that Flux reads. */
const FLUX_KIND = /^(?:(?:Git|Helm|OCI|Image)Repository|HelmChart|Bucket|Provider|HelmRelease|Kustomization)$/;

export const referenceUnresolved: Rule<ClusterChange> = {
  id: 'reference-unresolved',
  surface: 'manifest',
  effect: 'rejected',
  title: 'A Flux or Argo CD object names something that is not there',
  explanation:
    "The controller stops at a source, a `valuesFrom` or `substituteFrom` entry, a key, a namespace or a project that it cannot find. What may exist outside the repo is an error only if the repo defined it before the change, holds it in a file that nothing includes, or has a near miss of it. Flux's own kinds must be in a repo from which Flux is bootstrapped.",
  example: 'A HelmRelease names the HelmRepository `charts`, whose file is not listed in kustomization.yaml.',
  remedy: 'Correct the name, or include the file that defines it.',
  *check(change) {
    yield* detect(change, true, (need, absence) => {
      const { kind, name } = need.reference.target;
      const isFlux = FLUX_KIND.test(kind);
      // `flux bootstrap` and the Flux Operator make this source.
      if (isFlux && name === 'flux-system' && absence.cause !== 'near-miss') return undefined;
      if (absence.cause === 'unknown') return isFlux ? (change.now.isWhole ? 'rejected' : 'breaking') : undefined;
      // Workloads and namespaces come from charts and by hand, under any name.
      const isGuess = absence.cause === 'near-miss' && !isFlux && !/^(?:Secret|ConfigMap|AppProject)$/.test(kind);
      if (isGuess || (absence.cause === 'removed' && kind === 'Namespace')) return undefined;
      const isSure = absence.cause === 'removed' ? !absence.stays : change.before || absence.cause === 'hashed';
      return isSure || (isFlux && !change.before && change.now.isWhole) ? 'rejected' : 'breaking';
    });
    yield* broughtAbout(change, missingKeys);
  },
};

export const neededObjectMissing: Rule<ClusterChange> = {
  id: 'needed-object-missing',
  surface: 'manifest',
  effect: 'regression',
  title: 'An object needs another that the repo does not apply',
  explanation:
    'A workload, route or custom resource names an object that lies in a file which nothing includes, that Kustomize generates under another name, or that was made from a Certificate or ExternalSecret which goes. It is applied all the same, and does not work.',
  example: 'A Deployment reads the new ConfigMap `flags`, whose file is not listed in kustomization.yaml.',
  remedy: 'Include the file, or correct the name.',
  check: (change) =>
    detect(change, false, ({ reference: { target } }, absence) => {
      if (absence.cause === 'unknown' || absence.cause === 'near-miss') return undefined;
      // That an object itself goes is the finding of the release that drops it.
      if (change.before?.find(target).some(({ object }) => object.kind === target.kind)) return undefined;
      const isSure = absence.cause === 'removed' ? !absence.stays : change.before !== undefined;
      return isSure ? 'regression' : 'breaking';
    }),
};

function detect(
  change: ClusterChange,
  stopsController: boolean,
  effectOf: (need: Need, absence: Absence) => Effect | undefined,
): Detection[] {
  const { now } = change;
  const open = needsOf(now).filter(
    (need) => need.stopsController === stopsController && !exists(now, need.reference.target),
  );
  return uniqueBy(open, ({ object, reference }) => `${keyOf(object)} ${describeName(reference.target)}`).flatMap(
    (need) => {
      const { target, path } = need.reference;
      const absence = absenceOf(change, target);
      const effect = absence && effectOf(need, absence);
      if (!absence || !effect) return [];
      const known = now.ofKind(target.kind).map(({ object }) => object);
      const { cause, fix } = explainAbsence(absence, target, known);
      return { ...placeOf(need, path), path, effect, fix, message: `It needs ${describeName(target)}, ${cause}.` };
    },
  );
}

function missingKeys(index: ClusterIndex): Fault[] {
  return needsOf(index).flatMap((need) => {
    const { target, path, keys: [key] = [] } = need.reference;
    const holders = need.stopsController && key ? index.find(target).map(({ object }) => object) : [];
    const isOpen = holders.some((holder) => holder.kind !== target.kind || dataOf(holder).has(key ?? ''));
    const keys = holders.flatMap((holder) => [...dataOf(holder).keys()]);
    if (keys.length === 0 || isOpen) return [];
    return {
      about: `${keyOf(need.object)} ${describeName(target)} ${key}`,
      describe: () => ({
        ...placeOf(need, path),
        path,
        message: `It reads the key ${key} of ${describeName(target)}, which has only ${listOf(keys)}.`,
        fix: 'Set valuesKey to a key that is there.',
      }),
    };
  });
}

export const pathMissing: Rule<ClusterChange> = {
  id: 'path-missing',
  surface: 'manifest',
  effect: 'rejected',
  title: 'A path leads to nothing',
  explanation:
    'The folder of a Kustomization, an Application or a chart, a values file, or an entry of a kustomization.yaml does not exist in the repo. The controller then builds nothing of it.',
  example: 'A folder moves, and its Application keeps the old `path`.',
  remedy: 'Correct the path, or restore the file.',
  check: (change) =>
    broughtAbout(change, ({ declared }) =>
      declared.flatMap(({ identity, target, declaration, location, missingPath }) => {
        if (!missingPath) return [];
        const describe = (): Detection => {
          const former = change.before?.declared.find((owner) => owner.identity === identity)?.objects ?? [];
          const [moved] = former.flatMap((object) => change.now.findLeftOut(object));
          return {
            target,
            resource: declaration,
            location: location(),
            message: `It cannot be built: ${missingPath}`,
            fix: moved ? `Correct the path: what it applied is now in ${moved.origin?.file}.` : undefined,
          };
        };
        // A line that moves makes no new fault.
        return { about: `${identity} ${missingPath.replace(/:\d+:/, '')}`, describe };
      }),
    ),
};
