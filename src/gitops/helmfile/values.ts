// The values of a helmfile's release, in helmfile's order: `values`, `secrets`, then `set`.
import { dirname, resolve } from 'node:path';
import type { HelmfileRelease } from '../../declarations/helmfile';
import type { NotChecked } from '../../model/finding';
import { ENCRYPTED } from '../../model/sops';
import type { ValuesInput } from '../../model/values';
import { exists, isInside, readText } from '../../sources/files';
import { type Place, existingPathIn, nameIn } from '../../sources/tree';
import { CheckError, attempt } from '../../util/errors';
import { type Json, type JsonObject, asArray, asObject, sameJson } from '../../util/json';
import { type Origin, originBelow } from '../../util/location';
import { parseDocuments, parseMap } from '../../yaml/documents';
import { withPlaceholders } from '../flux/sops';
import { type UnresolvedInputs, placeholderFor, textsIn } from '../unresolved-inputs';

/** helmfile looks these up in a secret store when it runs Helm. */
const REFERENCE = /^(?:secret)?ref\+\w+:\/\//;
const IN_SECRET_STORE = { why: 'helmfile reads them from a secret store', limit: 'not-given' } as const;

export interface ReleaseValues {
  readonly unresolved: UnresolvedInputs;
  /** Equal for equal values. */
  readonly inputs: Json;
  /** `written` is the release without its files embedded, which tells where each layer comes from. */
  readonly located: (written: HelmfileRelease | undefined) => ValuesInput[];
}

/** `state` is the file that declares the release. */
export function readValues(release: HelmfileRelease, state: Place): ReleaseValues {
  const { tree } = state;
  const secrets = release.secrets.map((layer): JsonObject => ({ ...asObject(layer), sops: undefined }));
  const given = [...release.values, ...secrets].map(asObject);
  const layers = given.map((layer) => withoutReferences(withPlaceholders(layer)));
  const assignments = release.assignments.map(({ flag, name, value }) => {
    const path = flag === 'set-file' ? existingPathIn(tree, dirname(state.path), value) : undefined;
    const text = REFERENCE.test(value) ? placeholderFor(name) : value;
    return { flag, expression: `${name}=${path ?? text}`, input: [flag, name, path ? readText(path) : value] };
  });
  const texts = [...textsIn(given), ...release.assignments.map(({ value }) => value)];
  const unknown: NotChecked[] = [
    ...(texts.some((text) => text.startsWith('ENC[')) ? [{ what: 'its secrets', ...ENCRYPTED }] : []),
    ...(texts.some((text) => REFERENCE.test(text)) ? [{ what: 'some of its values', ...IN_SECRET_STORE }] : []),
  ];
  return {
    unresolved: { unknown, onlyVariables: true, secrets: textsIn(secrets) },
    inputs: [layers, assignments.map(({ input }) => input)],
    located(written) {
      const origins = [written?.values, written?.secrets].flatMap((entries = []) => originsOf(entries, release, state));
      const inState = { file: nameIn(tree, state.path) };
      const isAligned = origins.length === layers.length;
      return [
        ...layers.map((values, at): ValuesInput => ({
          kind: 'inline',
          values,
          origin: isAligned ? origins[at] : inState,
        })),
        ...assignments.map(({ flag, expression }): ValuesInput => ({
          kind: 'flag',
          flag,
          expression,
          location: inState,
        })),
      ];
    },
  };
}

function withoutReferences(values: JsonObject): JsonObject {
  return JSON.parse(JSON.stringify(values), (key, value: Json) =>
    typeof value === 'string' && REFERENCE.test(value) ? placeholderFor(key) : value,
  ) as JsonObject;
}

/** helmfile may be told to pass over a file that is missing. A template that is no YAML has no lines to give. */
function originsOf(entries: readonly Json[], release: HelmfileRelease, place: Place): Origin[] {
  const { tree, path: state } = place;
  return entries.flatMap((entry) => {
    if (typeof entry !== 'string') return inlineOriginOf(entry, release, place);
    const path = resolve(dirname(state), entry);
    if (!exists(path)) return [];
    const parsed = attempt(() => parseMap(readText(path), nameIn(tree, path)));
    return parsed instanceof CheckError ? { file: nameIn(tree, path) } : parsed.origin;
  });
}

/** Inline values have lines only where one entry of the release's name spells them out, with no template. */
function inlineOriginOf(values: Json, { name }: HelmfileRelease, { tree, path }: Place): Origin {
  const file = nameIn(tree, path);
  // helmfile may have fetched the state from elsewhere.
  const documents =
    exists(path) && isInside(tree.root, path) ? attempt(() => parseDocuments(readText(path), file)) : [];
  const [found, second] = (documents instanceof CheckError ? [] : documents).flatMap(({ value, origin }) =>
    asArray(asObject(value).releases)
      .map(asObject)
      .flatMap((entry, at) =>
        asArray(entry.values).flatMap((layer, index) =>
          entry.name === name && sameJson(layer, values) ? originBelow(origin, ['releases', at, 'values', index]) : [],
        ),
      ),
  );
  return found && !second ? found : { file };
}
