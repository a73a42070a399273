import { secretsInPlay } from '../analysis/secrets-in-play';
import { assumedApis, declaredApis } from '../kubernetes/assumed-cluster';
import { assumptionAbout } from '../kubernetes/discovery';
import { stabilize } from '../kubernetes/randomness';
import { apisDefinedBy, joinApis, namespaceResolver } from '../kubernetes/served-apis';
import { NEWEST_SERVER_VERSION } from '../kubernetes/version';
import type { ApiResource } from '../model/cluster';
import type { NotChecked } from '../model/finding';
import type { CheckRequest, Side } from '../model/request';
import { type Resource, keyOf } from '../model/resource';
import { type Evidence, type Release, type Upgrade, objectsOf } from '../model/upgrade';
import { NO_VALUES } from '../model/values';
import type { Cluster } from '../sources/cluster/client';
import { askServer } from '../sources/cluster/dry-run';
import { readLiveState } from '../sources/cluster/live-state';
import { measureRecord } from '../sources/helm/record-size';
import { isDefined, uniqueBy } from '../util/collections';
import { CheckError } from '../util/errors';
import { lookBehindFailure } from './carry/behind-failure';
import { askForRights } from './deployer-rights';
import { installOnlyObjects } from './install-only';
import { withNeeds } from './needs';
import { gatherValuesEvidence } from './probes/evidence';
import { findUnreadKeys } from './probes/unread';
import { type RenderedSide, type RenderedSides, renderSides } from './render-sides';
import { secretCopiesOf } from './secret-copies';
import { serverSchemasFor } from './server-schemas';

/** Both sides of a comparison and the facts around them: all that judging needs. */
export interface GatheredUpgrade {
  /** The name in the report. */
  readonly target: string;
  readonly upgrade: Upgrade;
  /** What the target's version and `--api-versions` say is served. */
  readonly declaredApis: readonly ApiResource[];
  readonly assumed: string[];
  readonly notChecked: NotChecked[];
  /** What the charts' `lookup` read from a real cluster. Helm's errors may quote it. */
  readonly lookedUp: readonly Resource[];
  /** What the charts made of the user's secrets. It is sought only where the objects are to be shown. */
  readonly secretCopies?: readonly string[];
  readonly showDiff?: boolean;
}

/** All the I/O of one comparison: it renders, probes, and reads the cluster if there is one. */
export async function gatherUpgrade(request: CheckRequest, cluster?: Cluster): Promise<GatheredUpgrade> {
  const { releaseName, namespace, engine, knowledge: catalog, circumstances = {} } = request;
  const version = parseKubeVersion(request.kubeVersion ?? (await cluster?.gitVersion()) ?? NEWEST_SERVER_VERSION);
  const inSight = request.objects?.concat(request.distantObjects ?? []);
  const sides = await renderSides({ ...request, objects: inSight }, version.full, cluster);

  const [oldObjects, newObjects, files] = [objectsOf(sides.old), objectsOf(sides.new), request.objects ?? []];
  const declared = declaredApis(version.plain, request.apiVersions);
  const apis = cluster ? await cluster.apis() : assumedApis(declared, oldObjects, newObjects, files);
  const resolve = namespaceResolver(joinApis(apis, apisDefinedBy(newObjects)), namespace);
  const { old, next, ...randomness } = releasesOf(request, sides, resolve);

  const [reading, measured, schemas, secretCopies] = await Promise.all([
    cluster &&
      readLiveState(cluster, releaseName, namespace, [old, next], {
        deletedAlong: circumstances.deletedAlong,
        secrets: secretsInPlay(old, next),
      }),
    measure(request, sides, next),
    cluster && serverSchemasFor(objectsOf(next), version.plain, cluster),
    request.showDiff ? Promise.all([sides.old, sides.new].map(secretCopiesOf)) : [],
  ]);
  const ownKeys = new Set(objectsOf(old).map(keyOf));
  const usersFiles = files.map(resolve).filter((object) => !ownKeys.has(keyOf(object)));
  const inFiles = new Set(usersFiles.map(keyOf));
  const upgrade: Upgrade = {
    releaseName,
    namespace,
    operation: request.operation ?? (request.old ? 'upgrade' : 'install'),
    old,
    new: next,
    engine,
    cluster: { kubeVersion: version.plain, apis, featureGates: request.featureGates, schemas, live: reading?.live },
    objects: [...usersFiles, ...(reading?.userObjects ?? []).filter((object) => !inFiles.has(keyOf(object)))],
    evidence: { ...request.evidence, ...measured, ...randomness, renderFailure: sides.new.failure },
    circumstances,
    catalog,
  };

  const [rights, dryRun, installOnly] = await Promise.all([
    cluster && askForRights(upgrade, cluster),
    cluster && request.serverDryRun ? askServer(cluster, upgrade) : undefined,
    installOnlyObjects(upgrade, sides.new.renderer, resolve),
  ]);
  const evidence = { ...upgrade.evidence, dryRunRefusals: dryRun?.refusals, deniedRights: rights?.denied, installOnly };
  const needed = cluster && (await withNeeds({ ...upgrade, evidence }, cluster));
  const guessedVersion =
    request.kubeVersion || cluster ? undefined : `Kubernetes ${version.plain}, since no --kube-version was given`;
  return {
    target: request.target,
    declaredApis: declared,
    upgrade: needed?.upgrade ?? { ...upgrade, evidence },
    assumed: [guessedVersion, assumptionAbout(version.plain)].filter(isDefined),
    notChecked: [sides.new, sides.lookups, reading, needed, rights, measured.values, dryRun].flatMap(
      (part) => part?.notChecked ?? [],
    ),
    lookedUp: sides.lookups.seen,
    secretCopies: secretCopies.flat(),
    showDiff: request.showDiff,
  };
}

/** The same comparison among more of the user's manifests. Nothing is rendered or read again. */
export function withObjects(gathered: GatheredUpgrade, manifests: readonly Resource[]): GatheredUpgrade {
  if (manifests.length === 0) return gathered;
  const { upgrade } = gathered;
  const [old, next] = [objectsOf(upgrade.old), objectsOf(upgrade.new)];
  const apis = upgrade.cluster.live
    ? upgrade.cluster.apis
    : assumedApis(gathered.declaredApis, old, next, [...upgrade.objects, ...manifests]);
  const resolve = namespaceResolver(joinApis(apis, apisDefinedBy(next)), upgrade.namespace);
  const ownKeys = new Set(old.map(keyOf));
  const objects = [...upgrade.objects, ...manifests.map(resolve).filter((object) => !ownKeys.has(keyOf(object)))];
  return { ...gathered, upgrade: { ...upgrade, objects, cluster: { ...upgrade.cluster, apis } } };
}

/** Charts see a vendor's suffix, as in `1.30.2-eks-1`; the model of the server does not. */
function parseKubeVersion(text: string): { plain: string; full: string } {
  const [, minor, patch = '0', suffix = ''] = /^v?1\.(\d+)(?:\.(\d+)([-+][\w.+-]*)?)?$/.exec(text) ?? [];
  if (!minor) throw new CheckError(`"${text}" is not a Kubernetes version such as 1.34.3`);
  return { plain: `1.${minor}.${patch}`, full: `1.${minor}.${patch}${suffix}` };
}

function releasesOf(
  request: CheckRequest,
  sides: RenderedSides,
  resolve: (resource: Resource) => Resource,
): { old: Release; next: Release } & Pick<Evidence, 'regenerated' | 'random' | 'asRendered'> {
  const old = releaseOf(request.old, sides.old, resolve);
  const rendered = releaseOf(request.new, sides.new, resolve);
  const next = request.noHooks ? { ...rendered, hooks: [] } : rendered;
  if (!sides.newAgain) return { old, next };
  const stable = stabilize(old.resources, next.resources, sides.newAgain.resources.map(resolve));
  // A hook is made anew on each upgrade, so only its Secret data can be said to change.
  const inHooks = stabilize(old.hooks, next.hooks, sides.newAgain.hooks.map(resolve));
  return {
    old: { ...old, resources: stable.old },
    next: { ...next, resources: stable.new },
    regenerated: new Map([...stable.regenerated, ...inHooks.regenerated]),
    random: new Map([...stable.random, ...inHooks.random]),
    asRendered: stable.asRendered,
  };
}

function releaseOf(
  side: Side | undefined,
  { renderer, resources, hooks, crds }: RenderedSide,
  resolve: (resource: Resource) => Resource,
): Release {
  return {
    version: side?.kind === 'manifests' ? side.version : renderer?.chart.version,
    chart: renderer?.chart,
    values: renderer?.values ?? NO_VALUES,
    resources: resources.map(resolve),
    hooks: hooks.map(resolve),
    crds: uniqueBy(crds.map(resolve), keyOf),
  };
}

async function measure(
  request: CheckRequest,
  sides: RenderedSides,
  next: Release,
): Promise<Pick<Evidence, 'values' | 'faults' | 'mayHaveMoreFaults' | 'recordBytes' | 'unreadKeys'>> {
  const { renderer, output, failure } = sides.new;
  if (renderer && failure !== undefined) return lookBehindFailure(request, sides.old, renderer, failure);
  if (!renderer || output === undefined) return {};
  const [values, recordBytes, unreadKeys] = await Promise.all([
    gatherValuesEvidence(request, sides.old, { renderer, output }),
    request.engine.helmRelease ? measureRecord(next) : undefined,
    request.circumstances?.reviewsNewKeys ? findUnreadKeys(renderer, sides.old.renderer?.values.merged) : undefined,
  ]);
  return { values, recordBytes, unreadKeys };
}
