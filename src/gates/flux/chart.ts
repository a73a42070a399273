// A HelmRelease's chart, as the controller will get it.
import { textOf } from '../../declarations/fields';
import { describeReference } from '../../declarations/flux/references';
import type { ReleaseChart } from '../../declarations/flux/release-chart';
import { readGitRepository } from '../../declarations/flux/sources';
import { type Folder, chartArtifact, existing, folderIn } from '../../gitops/artifact';
import { Sources } from '../../sources/cache';
import { chartNameOf } from '../../sources/helm/dependencies';
import { CheckError } from '../../util/errors';
import { sameJson } from '../../util/json';
import { valueAt } from '../../util/path';
import { isInRange } from '../../util/version-range';
import { LiveFlux } from './live';

export async function openChart(chart: ReleaseChart, flux: LiveFlux, sources: Sources): Promise<Folder> {
  const { remote, reference, source, template, location } = chart;
  if (remote) return chartArtifact(sources, remote, location).open();
  if (!source) throw new CheckError(`there is no ${describeReference(reference)}`);
  const path = template?.chart || '.';
  const live = await flux.lookup(reference);
  if (
    source.kind !== 'GitRepository' ||
    (live && sameJson({ ...readGitRepository(live) }, { ...readGitRepository(source) }))
  ) {
    return existing(folderIn(await flux.artifact(reference), path));
  }
  // The change itself adds or moves the source, so its artifact does not show the chart yet.
  const { url, revision } = readGitRepository(source);
  const tree = await sources.revision(url, revision);
  return existing(folderIn({ tree, path: tree.root }, path));
}

/** The digest that the controller will append to the chart's version: the pinned one, or that of the source's artifact. */
export async function digestOf(
  { remote, reference }: ReleaseChart,
  folder: Folder,
  flux: LiveFlux,
): Promise<string | undefined> {
  if (remote?.reference?.startsWith('@')) return remote.reference.split(':')[1];
  const revision = textOf(valueAt((await flux.lookup(reference))?.body, 'status.artifact.revision')) ?? '';
  const [, tag = '', digest] = /^(?:(.*)@)?\w+:(\w+)$/.exec(revision) ?? [];
  const isSameChart =
    !remote || remote.reference === `:${tag}` || isInRange(chartNameOf(folder).version ?? '', tag.replace('_', '+'));
  return isSameChart ? digest : undefined;
}
