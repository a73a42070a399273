import { basename, dirname, join } from 'node:path';
import { type Resource, annotationOf, withBody } from '../../model/resource';
import type { BuiltOrigin, Written } from '../../model/written';
import { groupBy } from '../../util/collections';
import { type Json, type JsonObject, asObject, asString, isObject, objectsIn } from '../../util/json';
import { type Origin, originBelow } from '../../util/location';
import { lazy } from '../../util/memoize';
import { type FieldPath, valueAt, withValueAt } from '../../util/path';
import { parseDocuments } from '../../yaml/documents';
import { embeddedDocuments } from '../../yaml/embedded';
import { parseManifests } from '../../yaml/manifests';
import { parseYaml } from '../../yaml/parse';
import { isInline, stringsAt } from './file';
import { type Stage, stagedText } from './stage';

const ORIGIN_ANNOTATION = 'config.kubernetes.io/origin';

interface Patch extends Written {
  readonly target: JsonObject;
}

/** The origin of a ConfigMap that the kustomization `id` generates. */
export function generatedOrigin(stage: Stage, id: string): BuiltOrigin {
  return {
    file: stage.kustomizations.get(id)?.origin.file ?? id,
    parts: lazy(() => generatorFiles(stage, 'ConfigMap')),
  };
}

/** Trades the annotation that Kustomize leaves on each object for an origin in the user's files. */
export function withOrigins(stage: Stage, built: readonly Resource[]): Resource[] {
  const patches = lazy(() => patchesIn(stage));
  const sources = new Map<string, Map<string, Resource[]>>();
  const sourceOf = (path: string, resource: Resource): Resource | undefined => {
    const file = stage.files.get(path)?.name ?? path;
    const byKind = sources.get(path) ?? groupBy(parseManifests(stagedText(stage, path), file), (each) => each.kind);
    sources.set(path, byKind);
    return builtFrom(byKind.get(resource.kind) ?? [], resource);
  };

  return built.map((resource) => {
    const noted = asObject(parseYaml(annotationOf(resource, ORIGIN_ANNOTATION) ?? '', ORIGIN_ANNOTATION));
    const path = join('0', asString(noted.path) ?? asString(noted.configuredIn) ?? 'kustomization.yaml');
    const source = lazy(() => (noted.path ? sourceOf(path, resource) : undefined));
    const origin: BuiltOrigin = {
      file: stage.files.get(path)?.name ?? stage.kustomizations.get(dirname(path))?.origin.file ?? path,
      lineOf: (field) => source()?.origin?.lineOf?.(field),
      parts: lazy(() => [
        ...generatorFiles(stage, resource.kind),
        ...patches().filter((patch) => mayTarget(patch, source() ?? resource) || mayTarget(patch, resource)),
      ]),
    };
    return { ...withBody(resource, withoutOrigin(resource.body)), origin };
  });
}

/** The one of `candidates` that an object was built from. Its name may have gained a prefix or a suffix. */
export function builtFrom(candidates: readonly Resource[], { name }: Resource): Resource | undefined {
  return candidates.find((each) => each.name === name) ?? candidates.find((each) => name.includes(each.name));
}

function withoutOrigin(body: JsonObject): JsonObject {
  const path = ['metadata', 'annotations'];
  const others = withValueAt(asObject(valueAt(body, path)), [ORIGIN_ANNOTATION], undefined);
  return withValueAt(body, path, Object.keys(others).length > 0 ? others : undefined);
}

/** A target's name is a pattern. One that is more than a plain name is taken to match, as the values must agree too. */
function mayTarget({ target }: Patch, { kind, name }: Resource): boolean {
  const wanted = asString(target.name);
  return (target.kind ?? kind) === kind && (wanted === undefined || wanted === name || /[^\w.-]/.test(wanted));
}

/** Innermost first, as they are applied. */
function patchesIn(stage: Stage): Patch[] {
  return [...stage.kustomizations].toReversed().flatMap(([id, { value }]) =>
    ['patchesStrategicMerge.*', 'patches.*.path', 'patches.*.patch', 'patchesJson6902.*.path']
      .flatMap((pattern) => [...stringsAt(value, pattern)])
      .flatMap(([path]) => {
        const target = valueAt(value, [...path.slice(0, 2), 'target']);
        return patchDocuments(stage, id, path).flatMap((document) =>
          patchesOf(document.value, document.origin, target),
        );
      }),
  );
}

/** The patch at `path` in a kustomization, be it written there or in a file. */
export function patchDocuments(stage: Stage, id: string, path: FieldPath): { value: Json; origin: Origin }[] {
  const { value, origin = { file: id }, originOfPatch } = stage.kustomizations.get(id) ?? {};
  const entry = asString(valueAt(value, path)) ?? '';
  const file = isInline(entry) ? undefined : stage.files.get(join(id, entry));
  if (file) return parseDocuments(stagedText(stage, join(id, entry)), file.name);
  const added = path[0] === 'patches' ? originOfPatch?.(Number(path[1])) : undefined;
  return embeddedDocuments(entry, added ?? origin, added ? ['patch'] : path);
}

/** What a patch writes: a merge as a whole, a JSON patch operation by operation. */
export function patchesOf(patch: Json, origin: Origin, target?: Json): Patch[] {
  if (isObject(patch)) {
    const own = { kind: patch.kind, name: valueAt(patch, 'metadata.name') };
    return [{ value: patch, origin, target: isObject(target) ? target : own }];
  }
  return objectsIn(patch).map((operation, index) => {
    const path = pointerSteps(asString(operation.path) ?? '');
    const below = originBelow(origin, [index, 'value']);
    return {
      value: withValueAt({}, path, operation.value),
      origin: { file: origin.file, lineOf: (field) => below.lineOf?.(field.slice(path.length)) },
      target: asObject(target),
    };
  });
}

/** The keys of a JSON Pointer. */
export function pointerSteps(pointer: string): string[] {
  return pointer
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
}

/** A generator's file is the whole of one key, as if that key stood on line 0. */
function generatorFiles(stage: Stage, kind: string): Written[] {
  if (kind !== 'ConfigMap' && kind !== 'Secret') return [];
  const pattern = kind === 'Secret' ? 'secretGenerator.*.files.*' : 'configMapGenerator.*.files.*';
  return [...stage.kustomizations].flatMap(([id, { value }]) =>
    [...stringsAt(value, pattern)].flatMap(([, entry]) => {
      const [key = '', path = key] = entry.split('=');
      const file = stage.files.get(join(id, path));
      if (!file) return [];
      const content = Buffer.from(file.content).toString(kind === 'Secret' ? 'base64' : 'utf8');
      return [{ value: { data: { [basename(key)]: content } }, origin: { file: file.name, lineOf: () => 0 } }];
    }),
  );
}
