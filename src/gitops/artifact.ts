// Where a deployable's files come from: a chart repository, another git repository, or a folder of this one.
import { join, relative } from 'node:path';
import { type GitSource, versionsAmong } from '../model/git-source';
import type { RemoteChart } from '../model/remote-chart';
import type { Pin } from '../model/report';
import type { Sources } from '../sources/cache';
import { type Place, existingPathIn, nameIn, pathIn } from '../sources/tree';
import { withoutCredentials } from '../util/address';
import { CheckError } from '../util/errors';
import type { Json } from '../util/json';
import type { Location } from '../util/location';
import { isExactVersion } from '../util/version-range';
import { type Repo, fetchRoot, isFixed, localRoot } from './repo';

/** The folder that a deployable is made from. */
export interface Folder extends Place {
  /** The top of its source. */
  readonly root: string;
  /** It is an unpacked chart archive, with its dependencies. */
  readonly packaged?: boolean;
}

/** What a source holds, before anything is fetched. */
export interface Artifact {
  readonly pin: () => Pin;
  /** Set when it lies in this revision of this repo. The folder need not exist. */
  readonly local?: Folder;
  /** The branch for which this revision is taken. */
  readonly branch?: string;
  /** What it is, when it lies elsewhere. */
  readonly address?: Json;
  /** Fetches it, at another version if one is given. */
  readonly open: (version?: string) => Promise<Folder>;
  readonly versions?: (floor: string) => Promise<string[]>;
}

export function chartArtifact(sources: Sources, chart: RemoteChart, location: () => Location): Artifact {
  const { name, version, reference, repository } = chart;
  const floating = !isExactVersion(version) && !reference?.startsWith('@');
  return {
    pin: () => ({ chart: name, version, source: withoutCredentials(repository), floating, location: location() }),
    address: { ...chart },
    async open(other) {
      const tree = await sources.chart(
        other ? { ...chart, version: other, reference: undefined, tagFilter: undefined } : chart,
      );
      return { tree, root: tree.root, path: tree.root, packaged: true };
    },
    versions: (floor) => sources.versions(chart, floor),
  };
}

/** A path in a git source. Its pin is written at the path when the source is this revision, and else at the revision. */
export function gitArtifact(
  repo: Repo,
  source: GitSource,
  path: string,
  written: Record<'path' | 'revision', () => Location>,
): Artifact {
  if (/^\.\.(?:\/|$)/.test(join('.', path)))
    throw new CheckError(`${path} leads outside the repository, so it is not read`, written.path());
  const root = localRoot(repo, source, path);
  const { url, revision } = source;
  if (root) return { ...localArtifact(root, path, written.path), branch: revision };
  const floating = !isFixed(repo, source);
  return {
    pin: () => ({
      chart: path,
      version: revision,
      source: withoutCredentials(url),
      floating,
      location: written.revision(),
    }),
    address: { url, revision, path, tagPrefix: source.tagPrefix },
    open: async (other = revision) => existing(folderIn(await fetchRoot(repo, { ...source, revision: other }), path)),
    versions: async () => versionsAmong(await repo.sources.tags(url), source),
  };
}

export function localArtifact(root: Place, path: string, location: () => Location): Artifact {
  const local = folderIn(root, path);
  return {
    pin: () => ({ source: nameIn(local.tree, local.path), floating: false, location: location() }),
    local,
    open: () => Promise.resolve(local).then(existing),
  };
}

/** A path that starts with `/` counts from the top of the source too. */
export function folderIn({ tree, path: root }: Place, path: string): Folder {
  return { tree, root, path: pathIn(tree, root, path.replace(/^\/+/, '')) };
}

export function existing(folder: Folder): Folder {
  existingPathIn(folder.tree, folder.tree.root, relative(folder.tree.root, folder.path));
  return folder;
}
