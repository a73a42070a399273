import { type Engine, engineOf } from '../../model/engine';
import type { Resource } from '../../model/resource';
import { type JsonObject, asObject, isObject, objectsIn, stringsIn } from '../../util/json';
import { memoize } from '../../util/memoize';
import { valueAt } from '../../util/path';
import { specOf, textOf } from '../fields';
import { type Reconciled, inlinePatches, accountOf, readReconciled } from './reconciled';
import { type WrittenReference, namespaceOf, referenceAt, referencesAt } from './references';

/** A Kustomization's `postBuild`. */
export interface Substitutions {
  readonly substitute: ReadonlyMap<string, string>;
  readonly substituteFrom: readonly (WrittenReference & { readonly optional: boolean })[];
  /** Defaults are filled in even when there are no variables. */
  readonly isAlways: boolean;
}

/** A Flux Kustomization, with Flux's defaults filled in. */
export interface FluxKustomization extends Reconciled {
  readonly sourceRef: WrittenReference;
  /** Its folder in the source. */
  readonly path: string;
  readonly targetNamespace?: string;
  /** What the controller writes into the folder's kustomization.yaml, but for `components`. */
  readonly edits: JsonObject;
  readonly components: readonly string[];
  readonly ignoreMissingComponents: boolean;
  readonly postBuild: Substitutions;
  /** The controller decrypts what SOPS has encrypted. */
  readonly decrypts: boolean;
  readonly engine: Engine;
  /** Deleting it deletes what it applied, by its `deletionPolicy`. */
  readonly deletesItsObjects: boolean;
  /** It is ready only once all its objects are. Otherwise only `healthChecks` count. */
  readonly waits: boolean;
  readonly healthChecks: readonly WrittenReference[];
}

export const readKustomization = memoize((resource: Resource): FluxKustomization => {
  const spec = specOf(resource);
  const { targetNamespace, namePrefix, nameSuffix, prune, deletionPolicy = 'MirrorPrune' } = spec;
  const common = readReconciled(resource);
  const isDeleting = deletionPolicy === 'MirrorPrune' ? prune === true : deletionPolicy !== 'Orphan';
  return {
    ...common,
    sourceRef: referenceAt(resource, ['spec', 'sourceRef']),
    path: textOf(spec.path) ?? '.',
    targetNamespace: textOf(targetNamespace),
    edits: {
      namespace: targetNamespace,
      namePrefix,
      nameSuffix,
      patches: inlinePatches(spec.patches),
      images: objectsIn(spec.images),
    },
    components: stringsIn(spec.components),
    ignoreMissingComponents: spec.ignoreMissingComponents === true,
    postBuild: substitutionsOf(resource),
    decrypts: isObject(spec.decryption),
    engine: engineOf('flux', {
      helmRelease: false,
      crds: 'update',
      prune: prune === true,
      recreate: spec.force === true,
      waits: spec.wait === true,
      account: accountOf(resource),
    }),
    deletesItsObjects: isDeleting && !common.suspended,
    waits: spec.wait === true,
    healthChecks: referencesAt(resource, ['spec', 'healthChecks']),
  };
});

function substitutionsOf(resource: Resource): Substitutions {
  const { substitute, substituteStrategy } = asObject(specOf(resource).postBuild);
  const from = referencesAt(resource, ['spec', 'postBuild', 'substituteFrom'], { namespace: namespaceOf(resource) });
  return {
    substitute: new Map(Object.entries(asObject(substitute)).map(([name, value]) => [name, textOf(value) ?? ''])),
    substituteFrom: from.map((reference) => ({
      ...reference,
      optional: valueAt(resource.body, [...reference.path, 'optional']) === true,
    })),
    isAlways: substituteStrategy === 'Always',
  };
}
