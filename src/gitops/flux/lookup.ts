import { type Reference, describeReference } from '../../declarations/flux/references';
import { type ReleaseChart, readReleaseChart } from '../../declarations/flux/release-chart';
import type { NotChecked } from '../../model/finding';
import type { Resource } from '../../model/resource';

/** Finds a Flux source, a ConfigMap or a Secret: in a repo, or in a cluster. */
export interface Lookup {
  (reference: Reference): Resource | undefined | Promise<Resource | undefined>;
  /** It asks the cluster, so what it does not find does not exist. */
  readonly isComplete?: boolean;
}

/** For a lookup that asks the cluster. */
export function completeLookup(find: Lookup): Lookup {
  return Object.assign((reference: Reference) => find(reference), { isComplete: true });
}

const NOT_IN_CLUSTER = { why: 'it is neither in the cluster nor in the change', limit: 'not-given' } as const;

export function whyAbsent({ isComplete }: Lookup): Omit<NotChecked, 'what'> {
  return isComplete ? NOT_IN_CLUSTER : NOT_IN_REPO;
}

export const NOT_IN_REPO = { why: 'the repo does not define it', limit: 'not-given' } as const;

/** `readReleaseChart` for a lookup that has to wait. It takes two steps at most: a HelmChart, then its source. */
export async function lookUpChart(release: Resource, lookup: Lookup): Promise<ReleaseChart> {
  const found = new Map<string, Resource | undefined>();
  for (;;) {
    const chart = readReleaseChart(release, (reference) => found.get(describeReference(reference)));
    const name = describeReference(chart.reference);
    if (found.has(name)) return chart;
    found.set(name, await lookup(chart.reference));
  }
}
