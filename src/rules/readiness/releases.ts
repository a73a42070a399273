import type { Readiness, ReleaseRenders } from '../../model/readiness';
import { type Resource, type ResourceRef, keyOf } from '../../model/resource';
import type { StoredRelease } from '../../model/stored-release';
import { brokenAlready, listOf } from '../../model/words';
import { asString, objectsIn } from '../../util/json';
import { isInRange } from '../../util/version-range';
import type { Detection, Rule } from '../rule';

/** A Helm release is no object of the cluster. This lets a finding and a waiver name it, as `Release/team/shop`. */
function refOfRelease({ namespace, name }: StoredRelease): ResourceRef {
  return { apiVersion: 'helm.sh/v1', kind: 'Release', namespace, name };
}

export const chartRefusesVersion: Rule<Readiness> = {
  id: 'chart-refuses-kubernetes',
  surface: 'manifest',
  effect: 'rejected',
  title: "A release's chart refuses the Kubernetes version",
  explanation:
    'The kubeVersion in the Chart.yaml of a deployed release leaves out the version that the cluster is to get. Its pods go on running, and Helm refuses every later upgrade with that chart, even one that only changes a value.',
  example: 'A chart has kubeVersion: ">=1.30.0-0 <1.35.0-0", and the cluster is to go to 1.35.',
  remedy: 'Upgrade the release to a chart that supports both versions, before the cluster.',
  *check({ releases, current, target }) {
    for (const { release } of releases) {
      const { name, version, metadata } = release.chart;
      const range = asString(metadata.kubeVersion);
      if (!range || isInRange(target.version, range)) continue;
      const already = isInRange(current.version, range) ? '' : ` ${brokenAlready(current.version)}.`;
      yield {
        resource: refOfRelease(release),
        path: 'kubeVersion',
        message: `The chart ${name} ${version} requires Kubernetes ${range}, so Helm refuses it on ${target.version}.${already}`,
        fix: `Upgrade the release to a version of ${name} that supports Kubernetes ${target.version}.`,
      };
    }
  },
};

export const nextRenderFails: Rule<Readiness> = {
  id: 'next-render-fails',
  surface: 'manifest',
  effect: 'rejected',
  title: 'A release could not be upgraded again',
  explanation:
    "Each release's stored chart is rendered with its stored values, as the upgraded cluster would have it. A template fails there, or writes an API that the version does not serve. Helm stores no subcharts, so their templates are not run.",
  example: 'A template stops with fail when .Capabilities.KubeVersion.Minor is above 34.',
  remedy: 'Upgrade the chart, or change the value that leads to the fault, before the cluster.',
  *check(readiness) {
    const { releases } = readiness;
    // A release that was deployed and renders on neither version may well need what these renders lack.
    const neverRendered = releases.filter(({ atTarget, atCurrent }) => atTarget.failure && atCurrent?.failure);
    const incomplete = neverRendered.filter(hasSubcharts);
    const forbidden = neverRendered.filter((each) => each.isLookupForbidden && !hasSubcharts(each));
    const decided = releases.filter((each) => !incomplete.includes(each) && !forbidden.includes(each));
    yield* decided.flatMap((each) => [...failureOf(each, readiness), ...unservedOf(each, readiness)]);

    const partial = decided.filter(hasSubcharts);
    if (partial.length > 0) {
      const what = `the next render of the subcharts of ${namesOf(partial)}`;
      yield { what, why: 'Helm does not store them', limit: 'not-given' };
    }
    if (incomplete.length > 0) {
      const why = 'it needs subcharts, which Helm does not store; `upgrade --kube-version` checks it with the chart';
      yield { what: `the next render of ${namesOf(incomplete)}`, why, limit: 'not-given' };
    }
    if (forbidden.length > 0) {
      const why = 'it fails, and your rights forbid what the chart looks up';
      yield { what: `the next render of ${namesOf(forbidden)}`, why, limit: 'forbidden' };
    }
  },
};

/** One that only lay in `charts/` is not declared, and shows when a named template is missed. */
function hasSubcharts({ release, atCurrent }: ReleaseRenders): boolean {
  return objectsIn(release.chart.metadata.dependencies).length > 0 || /\bno template "/.test(atCurrent?.failure ?? '');
}

function namesOf(releases: readonly ReleaseRenders[]): string {
  return listOf(releases.map(({ release }) => `${release.namespace}/${release.name}`));
}

function failureOf({ release, atTarget, atCurrent }: ReleaseRenders, { current, target }: Readiness): Detection[] {
  if (atTarget.failure === undefined) return [];
  const { name, version } = release.chart;
  const reason = atTarget.failure.replace(/\.?$/, '.');
  const already = atCurrent?.failure === undefined ? '' : ` ${brokenAlready(current.version)}.`;
  const message = `The chart ${name} ${version} does not render on Kubernetes ${target.version}: ${reason}${already}`;
  return [{ resource: refOfRelease(release), message }];
}

/** An object that the record holds in the same API is left to `removed-api`. */
function unservedOf(renders: ReleaseRenders, { current, target }: Readiness): Detection[] {
  const { release, stored, atTarget, atCurrent } = renders;
  const isAmong = (objects: readonly Resource[], object: Resource): boolean =>
    objects.some((other) => other.apiVersion === object.apiVersion && keyOf(other) === keyOf(object));
  return atTarget.unserved
    .filter((object) => !isAmong(stored, object))
    .map((object) => {
      const already = isAmong(atCurrent?.unserved ?? [], object) ? ` ${brokenAlready(current.version)}.` : '';
      return {
        resource: object,
        path: 'apiVersion',
        message: `On Kubernetes ${target.version} the Helm release ${release.namespace}/${release.name} renders it as ${object.apiVersion}, which is not served.${already}`,
      };
    });
}
