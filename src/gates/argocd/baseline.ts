import { readApplication } from '../../declarations/argocd/application';
import type { NotChecked, StandingLimit } from '../../model/finding';
import type { Side } from '../../model/request';
import { type Resource, annotationOf, groupOf, indexByKey, isCrd, keyOf } from '../../model/resource';
import type { Cluster } from '../../sources/cluster/client';
import { CheckError, NotGiven, SystemFailure } from '../../util/errors';
import { asObject } from '../../util/json';
import { valueAt } from '../../util/path';
import { matchesWildcard } from '../../verdict/waivers';
import { appliedManifest } from '../applied';
import { readLiveObjects } from '../deployed';
import { deployedSources, listedResources } from './application';
import { type Rendered, withObjects } from './render';

/** One step of an app, from what is deployed to `next`. */
export interface Sync {
  /** Absent while the app is being created. */
  readonly application?: Resource;
  readonly instanceName: string;
  readonly next: Rendered;
  /** `next` is all that the app has, so a tracked object that it lacks is one that leaves. */
  readonly whole: boolean;
  /** The last complete sync, rendered again, or why it cannot be. Absent when there has been none. */
  readonly synced?: Rendered | CheckError;
  readonly destination: Cluster | CheckError;
  /** The operator lets a sync go on when what is deployed cannot be read. */
  readonly passesWithoutBaseline?: boolean;
}

export interface Baseline {
  readonly old?: Side;
  /** Nothing is there that the sync could harm. */
  readonly first?: boolean;
  readonly notChecked?: readonly NotChecked[];
  /** The object that a manifest will update: the live one, or where that is unreadable the last sync's. */
  readonly counterpartOf?: (manifest: Resource) => Resource | undefined;
}

const MANAGER = 'argocd-controller';

/** What is deployed: the last sync and what it left behind, or failing that the live objects. It throws with neither. */
export async function readBaseline(sync: Sync): Promise<Baseline> {
  const { application, next, whole, synced, destination } = sync;
  if (destination instanceof CheckError) return fromHistory(sync, destination);

  const before = synced instanceof CheckError ? undefined : synced;
  const listed = listedResources(application);
  const live = await readLiveObjects(
    destination,
    next.namespace,
    [...(before?.objects ?? []), ...next.objects],
    listed,
  );
  const listedKeys = new Set(listed.map(keyOf));
  const tracked = live.objects.filter((object) => isTracked(object, sync.instanceName, listedKeys));
  const applied = (objects: readonly Resource[]): Resource[] => objects.map((each) => appliedManifest(each, MANAGER));

  const known = new Map(before?.objects.map((object) => [live.keyOf(object), object]));
  const byKey = indexByKey(live.objects);
  const counterpartOf = (manifest: Resource): Resource | undefined =>
    byKey.get(live.keyOf(manifest)) ?? known.get(live.keyOf(manifest));

  if (before) {
    // A sync without pruning, or one that failed halfway, leaves objects that the history does not show.
    const leftovers = whole ? tracked.filter((object) => !known.has(keyOf(object))) : [];
    return { old: sideOf(withObjects(before, applied(leftovers)), next), counterpartOf };
  }

  const lostHistory = synced instanceof CheckError ? describeLoss(application, synced) : undefined;
  if (live.unreadableReason) throw new CheckError([live.unreadableReason, lostHistory].filter(Boolean).join(', and '));
  const wanted = new Set(next.objects.map(live.keyOf));
  const existing = live.objects.filter((object) => wanted.has(keyOf(object)) && object.kind !== 'Namespace');
  // Argo CD does not mark the CRDs that it applies.
  const deployed = [...tracked.filter((object) => whole || wanted.has(keyOf(object))), ...existing.filter(isCrd)];
  if (!synced && deployed.length === 0) return { first: existing.length === 0, counterpartOf };
  const what = whole ? 'the values against the deployed chart' : 'values, and the objects that leave this source';
  return {
    old: { kind: 'manifests', resources: applied(deployed) },
    counterpartOf,
    notChecked: lostHistory
      ? [
          {
            what,
            why: `only live objects were compared, since ${lostHistory}`,
            limit: limitWithoutLastSync(sync),
          },
        ]
      : [],
  };
}

/**
 * A last sync that should be there and is not, as after a force push, leaves the question open. The live objects answer
 * it in full only where there are no values that could stop working, and no objects of other sources among them.
 */
function limitWithoutLastSync({
  synced,
  next: { side },
  whole,
  passesWithoutBaseline,
}: Sync): StandingLimit | undefined {
  if (passesWithoutBaseline) return 'accepted';
  if (synced instanceof SystemFailure) return undefined;
  const hasValues = side.kind === 'chart' && (side.values ?? []).length > 0;
  return synced instanceof NotGiven || (whole && !hasValues) ? 'not-given' : undefined;
}

function describeLoss(application: Resource | undefined, { message }: CheckError): string {
  const revisions = (application ? deployedSources(application) : []).flatMap(({ revision }) => revision ?? []);
  return `the last sync${revisions.length > 0 ? `, at ${revisions.join(' and ')},` : ''} cannot be rendered: ${message}`;
}

function fromHistory({ application, next, synced }: Sync, cause: CheckError): Baseline {
  const unreachable = cause.message;
  const limit = cause instanceof NotGiven ? 'no-cluster' : undefined;
  const notChecked: NotChecked[] = [{ what: 'the live objects', why: unreachable, limit }];
  if (synced instanceof CheckError) {
    throw new CheckError(`${unreachable}; and ${describeLoss(application, synced)}`);
  }
  if (synced) return { old: sideOf(synced, next), notChecked };
  const keepsNoHistory = application && !readApplication(application).keepsHistory;
  if (keepsNoHistory || listedResources(application).some((resource) => resource.synced)) {
    throw new CheckError(`${unreachable}; and the Application has no history`);
  }
  return { first: true, notChecked };
}

/** A comparison renders both charts under one name, so a release that is renamed goes in as objects. */
function sideOf(before: Rendered, next: Rendered): Side {
  const isSame = before.releaseName === next.releaseName && before.namespace === next.namespace;
  return isSame ? before.side : { kind: 'manifests', resources: before.objects };
}

/** An annotation counts only on the object that it names, since controllers copy it to others. */
function isTracked(object: Resource, instanceName: string, listed: ReadonlySet<string>): boolean {
  const id = annotationOf(object, 'argocd.argoproj.io/tracking-id');
  if (id !== undefined) {
    const { apiVersion, kind, namespace = '*', name } = object;
    return matchesWildcard(`${instanceName}:${groupOf(apiVersion)}/${kind}:${namespace}/${name}`, id);
  }
  // Under label tracking, the label's key is the installation's choice.
  const labels = Object.values(asObject(valueAt(object.body, 'metadata.labels')));
  return listed.has(keyOf(object)) && labels.includes(instanceName) && !isCrd(object);
}
