import type { Engine } from '../../model/engine';
import { groupBy } from '../../util/collections';
import { type JsonObject, asObject } from '../../util/json';
import { valueAt } from '../../util/path';
import { LAST_APPLIED, lastAppliedIn } from '../last-applied';
import { type Problem, signatureOf } from '../problem';
import { CLAIM_SIZE } from '../server/resize';
import { type Endpoint, type Written, normalize, write } from '../server/write';
import { ANNOTATIONS_LIMIT, sizeOfEntries } from '../validation/metadata';
import { NO_FIELDS, createdFieldsOf, fieldsOf } from './field-sets';
import { conflictsOf, ownersOf } from './managers';
import { type Owners, keyProblems, serverSideApply } from './server-side';
import { threeWayPatch } from './strategic-diff';
import { PatchError } from './strategic-lists';
import { applyPatch } from './strategic-merge';

/** Stands for the name of the volume that a claim is bound to, which only a cluster can tell. */
export const BOUND_VOLUME = 'its-bound-volume';

/** One object on its way to a server. With neither `previous` nor `live`, it is created. */
export interface Application {
  readonly manifest: JsonObject;
  /** What the engine applied last time. */
  readonly previous?: JsonObject;
  /** When absent, it is taken to be what `previous` became. */
  readonly live?: JsonObject;
  readonly engine: Engine;
  readonly endpoint: Endpoint;
}

export interface Outcome {
  /** The object before and after, normalized. `after` is absent when the request gets no further than being read. */
  readonly before?: JsonObject;
  readonly after?: JsonObject;
  /** What the manifest would become if it were created. */
  readonly fresh: JsonObject;
  /** Why the write is refused. Paths lead into the manifest, except where the manifest itself is not at fault. */
  readonly refusals: readonly Problem[];
  /** What the server lets pass: unknown fields that it drops, and faults that only show in the pods or claims. */
  readonly tolerated: readonly Problem[];
}

/** Works out the object that the engine's request would leave on the server, and judges it. */
export function apply(application: Application): Outcome {
  const { manifest, engine, endpoint } = application;
  const fresh = write(manifest, endpoint);
  const existing = existingObject(application);
  const before = existing && normalize(existing, endpoint).object;

  const reading = readingProblems(application, fresh);
  const isTolerated = (problem: Problem): boolean =>
    problem.deferred === true || (problem.kind === 'unknown' && dropsUnknownFields(engine, endpoint));
  const written = reading.every(isTolerated) ? send(application, fresh, existing, before) : undefined;
  const problems = [...reading, ...(written?.problems ?? [])];
  return {
    before,
    after: written?.object,
    fresh: fresh.object,
    refusals: problems.filter((problem) => !isTolerated(problem)),
    tolerated: problems.filter(isTolerated),
  };
}

export function appliesServerSide({ serverSide, replace, name }: Engine): boolean {
  // Argo CD's Replace wins over its ServerSideApply; Flux ignores `force` under server-side apply.
  return serverSide && !(replace && name === 'argocd');
}

/** Before 1.25, Helm and kubectl check the fields themselves. Since then they leave it to the server, which only warns. */
function dropsUnknownFields(engine: Engine, { minor }: Endpoint): boolean {
  return !appliesServerSide(engine) && minor >= 25 && !(engine.replace && engine.name === 'helm4');
}

function existingObject({ live, previous, endpoint }: Application): JsonObject | undefined {
  if (live ?? !previous) return live;
  const { object } = write(previous, endpoint);
  if (endpoint.groupKind !== 'PersistentVolumeClaim') return object;
  const spec = { volumeName: BOUND_VOLUME, ...asObject(object.spec) };
  return { ...object, spec, status: { phase: 'Bound', capacity: { storage: valueAt(object, CLAIM_SIZE) } } };
}

/** What is wrong with the request itself, whatever is live. */
function readingProblems({ manifest, engine, endpoint }: Application, fresh: Written): Problem[] {
  const unreadable = fresh.problems.filter(({ kind }) => kind === 'type' || kind === 'unknown');
  if (appliesServerSide(engine)) return [...unreadable, ...keyProblems(manifest, endpoint.shape, endpoint.minor)];
  if (engine.name !== 'argocd' || engine.replace) return unreadable;

  const annotations = { ...asObject(valueAt(manifest, 'metadata.annotations')), [LAST_APPLIED]: goJson(manifest) };
  const size = sizeOfEntries(annotations);
  const says = `would hold ${size} bytes once client-side apply adds its copy of the manifest, and the limit is ${ANNOTATIONS_LIMIT}`;
  return size > ANNOTATIONS_LIMIT
    ? [...unreadable, { kind: 'size', path: ['metadata', 'annotations'], says }]
    : unreadable;
}

/** Go spells these three characters as escapes, which counts towards the limit. */
function goJson(value: JsonObject): string {
  return JSON.stringify(value).replace(/[<>&]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);
}

function send(
  application: Application,
  fresh: Written,
  existing: JsonObject | undefined,
  before: JsonObject | undefined,
): { object?: JsonObject; problems: Problem[] } {
  const { manifest, engine, endpoint, live } = application;
  const isJudgement = ({ kind }: Problem): boolean => kind !== 'unknown' && kind !== 'type';
  if (!existing) return { object: fresh.object, problems: fresh.problems.filter(isJudgement) };

  const unreadable = appliesServerSide(engine) ? keylessEntries(existing, endpoint) : [];
  if (unreadable.length > 0) return { problems: unreadable };

  try {
    const { object, problems } = write(merged(application, existing), endpoint, before);
    const mayConflict = live && appliesServerSide(engine) && !engine.forceConflicts;
    const conflicts = mayConflict ? conflictsOf(live, manifest, endpoint.shape, engine) : [];
    return { object, problems: [...conflicts, ...attributed(problems.filter(isJudgement), fresh.problems)] };
  } catch (error) {
    if (error instanceof PatchError) return { problems: [error.problem] };
    throw error;
  }
}

/** The server stores an empty key as none, and server-side apply then cannot read the object that it is to change. */
function keylessEntries(existing: JsonObject, { shape, minor }: Endpoint): Problem[] {
  return [...keyProblems(existing, shape, minor)]
    .filter(({ kind }) => kind === 'invalid')
    .map((problem) => ({ ...problem, kind: 'leftover' }));
}

function merged(application: Application, existing: JsonObject): JsonObject {
  const { manifest, engine, endpoint } = application;
  const { shape } = endpoint;
  if (appliesServerSide(engine)) return serverSideApply(existing, manifest, shape, ownersIn(application, existing));
  if (engine.replace) return manifest;
  // Of a custom resource only the metadata is judged here, and its patch is not a strategic one.
  const scope = (object: JsonObject): JsonObject => (shape.open ? { metadata: object.metadata } : object);
  const patch = threeWayPatch(scope(lastApplied(application)), scope(manifest), scope(existing), shape);
  return applyPatch(existing, patch, shape);
}

/** Helm diffs against its release record, and kubectl against its annotation. With neither, nothing is deleted. */
function lastApplied({ engine, previous, live, manifest }: Application): JsonObject {
  if (engine.helmRelease || !live) return previous ?? manifest;
  return lastAppliedIn(live) ?? {};
}

function ownersIn({ live, previous, engine, endpoint }: Application, existing: JsonObject): Owners {
  const recorded = live && ownersOf(existing, engine);
  if (recorded || !previous) return recorded ?? { ours: NO_FIELDS, others: NO_FIELDS };
  // A client-side write owns the defaults that came with it; server-side apply owns only what it sent.
  const ours = engine.wasServerSide
    ? fieldsOf(previous, endpoint.shape)
    : createdFieldsOf(normalize(previous, endpoint).object, endpoint.shape);
  return { ours, others: NO_FIELDS };
}

/** Tells the manifest's own faults, which get their place in it, from those that only the merge brings about. */
function attributed(problems: readonly Problem[], own: readonly Problem[]): Problem[] {
  const unclaimed = groupBy(own, signatureOf);
  return problems.map((problem) => {
    if (problem.kind !== 'invalid') return problem;
    return unclaimed.get(signatureOf(problem))?.shift() ?? { ...problem, kind: 'leftover' };
  });
}
