// With RespectIgnoreDifferences=true, Argo CD applies the live value of each field that the app ignores.
import { textOf } from '../../declarations/fields';
import type { Side } from '../../model/request';
import { type Resource, groupOf, withBody } from '../../model/resource';
import { pointerSteps } from '../../sources/kustomize/origins';
import { type Json, type JsonObject, asArray, stringsIn } from '../../util/json';
import { type FieldPath, valueAt, withValueAt } from '../../util/path';
import { matchesWildcard } from '../../verdict/waivers';

/** jq's `[]`, where a step is otherwise a key or an index. */
const EACH = Symbol('each item');
type Step = string | typeof EACH;

const JQ_STEP = /(?:\.(\w+)|\.?\["([^"\\]*)"\]|\."([^"\\]*)"|\.?\[(\d*)\])\??/gy;

/** A side as Argo CD applies it. `counterpartOf` gives a manifest's deployed object, named as the cluster names it. */
export function withIgnoredFields(
  side: Side,
  entries: readonly JsonObject[],
  counterpartOf: (manifest: Resource) => Resource | undefined,
): Side {
  if (entries.length === 0) return side;
  const respected = (manifests: readonly Resource[] = []): Resource[] =>
    respectingIgnoredFields(manifests, entries, counterpartOf);
  if (side.kind === 'manifests') return { ...side, resources: respected(side.resources) };
  if (side.kind !== 'chart') return side;
  return {
    ...side,
    ahead: respected(side.ahead),
    alongside: respected(side.alongside),
    postRender: async (rendered) => respected((await side.postRender?.(rendered)) ?? rendered),
  };
}

export function respectingIgnoredFields(
  manifests: readonly Resource[],
  entries: readonly JsonObject[],
  counterpartOf: (manifest: Resource) => Resource | undefined,
): Resource[] {
  return manifests.map((manifest) => {
    const deployed = counterpartOf(manifest);
    return deployed ? withFieldsOf(deployed, manifest, entries) : manifest;
  });
}

function withFieldsOf(deployed: Resource, manifest: Resource, entries: readonly JsonObject[]): Resource {
  const paths = entries
    .filter((entry) => isAbout(entry, deployed))
    .flatMap((entry) => [
      ...stringsIn(entry.jsonPointers).map(pointerSteps),
      ...stringsIn(entry.jqPathExpressions).map(jqSteps),
    ])
    .filter((steps) => steps.length > 0)
    .flatMap((steps) => pathsIn(manifest.body, steps));
  if (paths.length === 0) return manifest;
  const body = paths.reduce((result, path) => withValueAt(result, path, valueAt(deployed.body, path)), manifest.body);
  return withBody(manifest, body);
}

function isAbout(entry: JsonObject, { apiVersion, kind, namespace, name }: Resource): boolean {
  return (
    matchesWildcard(textOf(entry.group) ?? '', groupOf(apiVersion)) &&
    matchesWildcard(textOf(entry.kind) ?? '', kind) &&
    (textOf(entry.name) ?? name) === name &&
    (textOf(entry.namespace) ?? namespace) === namespace
  );
}

/** Empty for an expression that is more than a path, such as one with `select`. */
function jqSteps(expression: string): Step[] {
  const steps = [...expression.trim().matchAll(JQ_STEP)];
  if (steps.map(([text]) => text).join('') !== expression.trim()) return [];
  return steps.map(([, ...spellings]) => spellings.find(Boolean) ?? EACH);
}

/** The places that `steps` lead to. Only the last step may be missing from `value`. */
function pathsIn(value: Json | undefined, [step, ...rest]: readonly Step[]): FieldPath[] {
  if (step === undefined) return [[]];
  if (typeof value !== 'object' || value === null) return [];
  const indexes = [...asArray(value).keys()].filter((index) => step === EACH || step === String(index));
  const keys = Array.isArray(value) || step === EACH ? indexes : [step];
  return keys.flatMap((key) => pathsIn(valueAt(value, [key]), rest).map((path) => [key, ...path]));
}
