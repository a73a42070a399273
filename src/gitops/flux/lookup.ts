import { type Reference, describeReference } from '../../declarations/flux/references';
import { type ReleaseChart, readReleaseChart } from '../../declarations/flux/release-chart';
import type { Resource } from '../../model/resource';

/** Finds a Flux source, a ConfigMap or a Secret: in a repo, or in a cluster. */
export type Lookup = (reference: Reference) => Resource | undefined | Promise<Resource | undefined>;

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
