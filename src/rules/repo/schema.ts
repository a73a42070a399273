import type { Applied, ClusterChange, ClusterIndex } from '../../analysis/repo/cluster-index';
import { isUnknown } from '../../analysis/repo/needs';
import { isControllerKind, shippedCrdOf, shippedCrds } from '../../declarations/crds';
import { specOf } from '../../declarations/fields';
import { fieldMistakesOf } from '../../declarations/unread-fields';
import { admit } from '../../kubernetes/crd/admit';
import { type Definition, definitionOf, servedVersion } from '../../kubernetes/crd/definition';
import { type Schema, propertiesOf, schemaOfKey } from '../../kubernetes/crd/schema';
import type { Violation } from '../../kubernetes/crd/violation';
import { engineFor } from '../../kubernetes/engine/settings';
import { NEWEST_MINOR } from '../../kubernetes/version';
import { type Resource, groupKindOf, groupOf, keyOf, versionOf } from '../../model/resource';
import { isEncrypted } from '../../model/sops';
import { listOf } from '../../model/words';
import { uniqueBy } from '../../util/collections';
import { asObject, asString, sameJson, stringsIn } from '../../util/json';
import { type FieldPath, formatPath, valueAt, withValueAt } from '../../util/path';
import { isSlip } from '../../util/suggest';
import type { Rule } from '../rule';
import { placeOf } from './cluster-rule';

/** A field that does not fit. `problem` completes a sentence that starts with the field. */
interface Misfit {
  readonly path: FieldPath;
  readonly problem: string;
  readonly isUnlisted?: boolean;
  /** A controller that is newer than the schema may take it. */
  readonly mayBeNew?: boolean;
}

/** The Flux Operator patches its own kinds into the CRDs of Alerts and Receivers. */
const OPERATOR_KIND = /^(?:FluxInstance|ResourceSet\w*)$/;

export const gitOpsFieldInvalid: Rule<ClusterChange> = {
  id: 'gitops-field-invalid',
  surface: 'manifest',
  effect: 'rejected',
  title: 'A Flux or Argo CD object does not fit its CRD',
  explanation:
    "A field is misspelt, misplaced, missing or of the wrong type. Server-side apply refuses the object, and Flux then applies nothing of its Kustomization. Client-side apply drops an unknown field without a word, which is a regression. The repo's own CRD counts where it has one. Otherwise those of Flux 2.9 and Argo CD 3.5 do, and a field or value that resembles none of theirs is a warning.",
  example: 'A HelmRelease has `spec.value` for `spec.values`.',
  remedy: 'Correct the field or its indentation.',
  *check({ now, before }) {
    for (const entry of uniqueBy(now.applied.filter(isJudged), ({ object }) => keyOf(object))) {
      const { object, owner } = entry;
      const crd = crdIn(now, object);
      const old = before?.find(object).find((each) => keyOf(each.object) === keyOf(object));
      const oldCrd = before && crdIn(before, object);
      if (old && sameJson(old.object.body, object.body) && sameJson(oldCrd?.body.spec, crd?.body.spec)) continue;
      const standing = new Set((old ? misfitsOf(old, oldCrd) : []).map(({ path }) => formatPath(path)));
      for (const { path, problem, isUnlisted, mayBeNew } of uniqueBy(misfitsOf(entry, crd), (each) =>
        formatPath(each.path),
      )) {
        if (standing.has(formatPath(path))) continue;
        const isDropped = isUnlisted && !engineFor(owner.engine, object).serverSide;
        const outcome = isDropped ? 'The server drops it.' : 'The server refuses the object.';
        yield {
          ...placeOf(entry, path),
          path,
          effect: mayBeNew ? 'breaking' : isDropped ? 'regression' : 'rejected',
          message: `${formatPath(path)} ${problem}${problem.endsWith('?') ? '' : '.'} ${mayBeNew ? 'Only a newer controller may take it.' : outcome}`,
        };
      }
    }
  },
};

/** An ApplicationSet's own schema covers its Applications, but for what a patch adds. */
function isJudged({ object, owner: { declaration } }: Applied): boolean {
  const isCovered = declaration?.kind === 'ApplicationSet' && !specOf(declaration).templatePatch;
  return isControllerKind(object) && !isCovered;
}

function crdIn(index: ClusterIndex, object: Resource): Resource | undefined {
  return index.crdsOf(groupKindOf(object))[0]?.object;
}

function misfitsOf({ object, owner }: Applied, own: Resource | undefined): Misfit[] {
  const crd = own ?? shippedCrdOf(object);
  if (!crd) return unknownKind(object);
  const definition = definitionOf(crd);
  const version = servedVersion(definition, object.apiVersion);
  if (!version)
    return [
      ...unknownVersion(object, definition),
      ...fieldMistakesOf(object).map(({ path, mistake }) => ({ path, problem: `is wrong: ${mistake}` })),
    ];

  const body = withValueAt(object.body, ['sops'], undefined);
  const { serverSide } = engineFor(owner.engine, object);
  const { unknownFields, violations } = admit({
    definition,
    version,
    body,
    serverSide,
    kubeVersion: `1.${NEWEST_MINOR}`,
  });
  const unlisted = [
    ...unknownFields,
    ...violations.filter(({ kind }) => kind === 'undeclared').map(({ path }) => path),
  ];
  const misfits = unlisted.map((path) => unlistedField(object, path, version.schema));
  const counts = ({ kind, path }: Violation): boolean => {
    const text = asString(valueAt(body, path));
    // What applies an entry point may patch it first.
    if (kind === 'required') return owner.declaration !== undefined;
    if (kind === 'value' && OPERATOR_KIND.test(text ?? '')) return false;
    return kind !== 'undeclared' && kind !== 'unknown' && !isUnknown(text) && !isEncrypted(text ?? '');
  };
  const refused = violations.filter(counts).map(({ path, problem, kind }) => {
    const [allowed, value] = [stringsIn(schemaAt(version.schema, path).enum), asString(valueAt(body, path)) ?? ''];
    return {
      path,
      problem,
      mayBeNew: kind === 'value' && allowed.length > 0 && !allowed.some((each) => isSlip(value, each)),
    };
  });
  return [...misfits, ...refused].map((misfit) => ({ ...misfit, mayBeNew: misfit.mayBeNew && !own }));
}

function schemaAt(root: Schema, path: FieldPath): Schema {
  return path.reduce(
    (schema, step) => (typeof step === 'number' ? asObject(schema.items) : (schemaOfKey(schema, step) ?? {})),
    root,
  );
}

function unlistedField({ kind, body }: Resource, path: FieldPath, root: Schema): Misfit {
  const [key, parent] = [String(path.at(-1)), path.slice(0, -1)];
  const holder = asObject(valueAt(body, parent));
  const names = propertiesOf(schemaAt(root, parent)).map(([name]) => name);
  const meant = names.find((name) => isSlip(key, name));
  const places = [...placesOf(key, root, [])].sort((a, b) => a.length - b.length).map((place) => place.join('.'));
  const empty = names.find((name) => holder[name] === null);
  const hint = meant
    ? `; did you mean "${meant}"?`
    : places.length > 0
      ? `; it belongs at ${listOf(places, 2).replace(' and ', ' or ')}`
      : empty && `, and ${empty} is empty; check its indentation`;
  // No controller will gain a field beside `spec`.
  return {
    path,
    isUnlisted: true,
    mayBeNew: !hint && path.length > 1,
    problem: `is no field of a ${kind}${hint ?? ''}`,
  };
}

/** Where else the kind has a field of that name. */
function* placesOf(key: string, schema: Schema, path: string[]): Generator<string[]> {
  for (const [name, inner] of propertiesOf(schema.items ? asObject(schema.items) : schema)) {
    if (name === key) yield [...path, name];
    yield* placesOf(key, inner, [...path, name]);
  }
}

function unknownKind(object: Resource): Misfit[] {
  const known = shippedCrds().map(definitionOf);
  const elsewhere = known.find(({ kind }) => kind === object.kind);
  const isFluxGroup = groupOf(object.apiVersion).endsWith('.toolkit.fluxcd.io');
  if (elsewhere && isFluxGroup) return [{ path: ['apiVersion'], problem: `must be in the group ${elsewhere.group}` }];
  const meant = known.find(({ kind }) => !elsewhere && isSlip(object.kind, kind));
  return meant ? [{ path: ['kind'], problem: `is none of its group; did you mean "${meant.kind}"?` }] : [];
}

/** The registry knows the alpha and beta versions that are gone. */
function unknownVersion({ apiVersion }: Resource, { versions }: Definition): Misfit[] {
  const version = versionOf(apiVersion);
  const served = versions.filter((each) => each.served).map(({ name }) => name);
  if (!/^v\d+$/.test(version)) return [];
  return [
    {
      path: ['apiVersion'],
      problem: `must have the version ${listOf(served)}`,
      mayBeNew: served.every((name) => /beta/.test(name)),
    },
  ];
}
