import type { FluxBehaviour } from '../../declarations/behaviour';
import { locationOf, specOf, textOf } from '../../declarations/fields';
import { type Reference, describeReference } from '../../declarations/flux/references';
import { readGitRepository } from '../../declarations/flux/sources';
import type { Resource } from '../../model/resource';
import type { Place } from '../../sources/tree';
import { NotGiven } from '../../util/errors';
import { asObject } from '../../util/json';
import type { Location } from '../../util/location';
import { once } from '../../util/memoize';
import { type Artifact, gitArtifact, localArtifact } from '../artifact';
import { type Repo, isTopPath, rootHolding } from '../repo';
import { artifactsOf, assembleArtifact } from './artifact-generator';
import { type Lookup, NOT_IN_REPO } from './lookup';

/** The source that `flux bootstrap` makes for the repo that it is run on. */
export const BOOTSTRAP_SOURCE = 'flux-system';

export interface FluxContext {
  readonly repo: Repo;
  readonly lookup: Lookup;
  readonly flux: FluxBehaviour;
}

/** A path in a GitRepository, or in an artifact that is made from this repo. */
export async function sourceArtifact(
  context: FluxContext,
  reference: Reference,
  path: string,
  location: () => Location,
): Promise<Artifact> {
  const { repo, lookup } = context;
  const source = await lookup(reference);
  if (source && artifactsOf(source).length > 0)
    return localArtifact(await artifactRoot(context, source, reference.name), path, location);

  const git = source?.kind === 'GitRepository' ? readGitRepository(source) : undefined;
  const isBootstrap = reference.name === BOOTSTRAP_SOURCE && (!git || git.field === 'branch');
  if (source && git && !isBootstrap) {
    return gitArtifact(repo, git, path, {
      path: location,
      revision: () => locationOf(source, ['spec', 'ref', git.field]),
    });
  }
  // CI commonly pushes the repo itself to a registry or a bucket.
  const root = isBootstrap || !isTopPath(path) ? rootHolding(repo, path) : undefined;
  const branch = git?.revision ?? textOf(asObject(source && specOf(source).ref).tag);
  if (root || isBootstrap)
    return { ...localArtifact(root ?? { tree: repo.tree, path: repo.scope }, path, location), branch };
  const why = source
    ? 'its content is not in this repo, and only charts and git repositories are fetched'
    : NOT_IN_REPO.why;
  throw new NotGiven(`${describeReference(reference)} cannot be read: ${why}`);
}

const assembled = new WeakMap<Resource, Map<string, Promise<Place>>>();

function artifactRoot(context: FluxContext, generator: Resource, name: string): Promise<Place> {
  const open = async (reference: Reference, path: string): Promise<Place> => {
    if (reference.kind === 'ExternalArtifact') throw new NotGiven(`artifact ${name} is made from another artifact`);
    const { tree, root } = await (await sourceArtifact(context, reference, path, () => locationOf(generator))).open();
    return { tree, path: root };
  };
  const known = assembled.get(generator) ?? new Map<string, Promise<Place>>();
  assembled.set(generator, known);
  return once(known, name, () => assembleArtifact(generator, name, open));
}
