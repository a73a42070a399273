import { createHash } from 'node:crypto';
import type { Engine } from '../../model/engine';
import { POST_RENDER_STRATEGIES, type PostRenderStrategy } from '../../model/request';
import type { Resource } from '../../model/resource';
import { type JsonObject, asObject, isObject, objectsIn } from '../../util/json';
import { memoize } from '../../util/memoize';
import { valueAt } from '../../util/path';
import { specOf, textOf } from '../fields';
import { type Reconciled, accountOf, inlinePatches, readReconciled } from './reconciled';
import { type WrittenReference, namespaceOf, referenceAt, referencesAt } from './references';
import { type ChartTemplate, readChartTemplate } from './sources';

export interface ReleaseNames {
  readonly releaseName: string;
  readonly namespace: string;
  /** Where Helm's release records are kept. */
  readonly storageNamespace: string;
}

/** An entry of `valuesFrom`. */
export interface ValuesReference extends WrittenReference {
  readonly valuesKey: string;
  readonly targetPath?: string;
  /** With `targetPath`: the content is text, whatever it looks like. */
  readonly literal: boolean;
  readonly optional: boolean;
}

/** The settings of `install` or of `upgrade`. */
export interface HelmAction {
  readonly noHooks: boolean;
  readonly skipSchemaValidation: boolean;
  /** Absent for the default, which creates the missing ones. */
  readonly crds?: 'skip' | 'update';
  /** Absent when it is left to the controller, or to the revision before. */
  readonly serverSide?: boolean;
  readonly force: boolean;
  readonly takesOwnership: boolean;
  /** It fails unless the objects become ready, and the Jobs complete. */
  readonly waits: boolean;
  readonly waitsForJobs: boolean;
  readonly timeout?: string;
  /** How often it is tried again after a failure; below zero, without end. */
  readonly retries: number;
  /** What is done to a release that failed, if anything. */
  readonly remediation?: 'rollback' | 'uninstall';
}

/** A HelmRelease in Helm's terms, with Flux's defaults filled in. */
export interface HelmRelease extends Reconciled {
  readonly names: ReleaseNames;
  /** A valid HelmRelease has exactly one of these two. */
  readonly chart?: ChartTemplate;
  readonly chartRef?: WrittenReference;
  readonly values: JsonObject;
  readonly valuesFrom: readonly ValuesReference[];
  /** Each as the fields of a kustomization. */
  readonly postRenderers: readonly JsonObject[];
  /** Whether hooks are post-rendered too, with the other objects or apart. */
  readonly postRenderStrategy?: PostRenderStrategy;
  /** Whose rights it is applied with, if not the controller's. */
  readonly account: Engine['account'];
  readonly install: HelmAction;
  readonly upgrade: HelmAction;
  readonly createsNamespace: boolean;
  /** As `helm upgrade --reuse-values`. */
  readonly preserveValues: boolean;
  /** A chart of another name is an upgrade, not a new installation. */
  readonly renamesChartInPlace: boolean;
}

export const VALUES_PATH = ['spec', 'values'];

const LONGEST_NAME = 53;
const CRD_POLICIES = new Map<unknown, HelmAction['crds']>([
  ['Skip', 'skip'],
  ['CreateReplace', 'update'],
]);
/** `install` takes a switch, and `upgrade` a word. */
const SERVER_SIDE = new Map<unknown, boolean>([
  [true, true],
  ['enabled', true],
  [false, false],
  ['disabled', false],
]);

export const readHelmRelease = memoize((resource: Resource): HelmRelease => {
  const spec = specOf(resource);
  const [install, upgrade] = [asObject(spec.install), asObject(spec.upgrade)];
  return {
    ...readReconciled(resource),
    names: namesOf(resource),
    chart: isObject(spec.chart) ? readChartTemplate(resource, ['spec', 'chart', 'spec']) : undefined,
    chartRef: isObject(spec.chartRef) ? referenceAt(resource, ['spec', 'chartRef']) : undefined,
    values: asObject(spec.values),
    valuesFrom: valuesReferencesOf(resource),
    postRenderers: objectsIn(spec.postRenderers).map(({ kustomize }) => postRendererOf(asObject(kustomize))),
    postRenderStrategy: POST_RENDER_STRATEGIES.find((strategy) => strategy === spec.postRenderStrategy),
    account: accountOf(resource),
    install: actionOf(install, 'uninstall'),
    upgrade: actionOf(upgrade, 'rollback'),
    createsNamespace: install.createNamespace === true,
    preserveValues: upgrade.preserveValues === true,
    renamesChartInPlace: upgrade.chartNameChangeStrategy === 'InPlaceUpdate',
  };
});

function namesOf(resource: Resource): ReleaseNames {
  const spec = specOf(resource);
  const target = textOf(spec.targetNamespace);
  const name = textOf(spec.releaseName) ?? (target ? `${target}-${resource.name}` : resource.name);
  const shortened = (): string =>
    `${name.slice(0, 40)}-${createHash('sha256').update(name).digest('hex').slice(0, 12)}`;
  return {
    releaseName: name.length > LONGEST_NAME ? shortened() : name,
    namespace: target ?? namespaceOf(resource),
    storageNamespace: textOf(spec.storageNamespace) ?? namespaceOf(resource),
  };
}

function valuesReferencesOf(resource: Resource): ValuesReference[] {
  return referencesAt(resource, ['spec', 'valuesFrom'], { namespace: namespaceOf(resource) }).map((reference) => {
    const { valuesKey, targetPath, literal, optional } = asObject(valueAt(resource.body, reference.path));
    return {
      ...reference,
      valuesKey: textOf(valuesKey) ?? 'values.yaml',
      targetPath: textOf(targetPath),
      literal: literal === true,
      optional: optional === true,
    };
  });
}

/** The beta APIs had two more lists of patches. */
function postRendererOf({ patches, patchesStrategicMerge, patchesJson6902, images }: JsonObject): JsonObject {
  return {
    patches: [
      ...inlinePatches(patches),
      ...objectsIn(patchesStrategicMerge).map((patch) => ({ patch: JSON.stringify(patch) })),
      ...objectsIn(patchesJson6902).map(({ patch, target }) => ({ patch: JSON.stringify(patch), target })),
    ],
    images: objectsIn(images),
  };
}

function actionOf(action: JsonObject, usualRemediation: HelmAction['remediation']): HelmAction {
  const { retries, remediateLastFailure, strategy } = asObject(action.remediation);
  const count = typeof retries === 'number' ? retries : 0;
  // `RetryOnFailure` tries again on top of the failed release.
  const remediates =
    (count !== 0 || remediateLastFailure === true) && asObject(action.strategy).name !== 'RetryOnFailure';
  return {
    noHooks: action.disableHooks === true,
    skipSchemaValidation: action.disableSchemaValidation === true,
    crds: action.skipCRDs === true ? 'skip' : CRD_POLICIES.get(action.crds),
    serverSide: SERVER_SIDE.get(action.serverSideApply),
    force: action.force === true,
    takesOwnership: action.disableTakeOwnership !== true,
    waits: action.disableWait !== true,
    waitsForJobs: action.disableWait !== true && action.disableWaitForJobs !== true,
    timeout: textOf(action.timeout),
    retries: count,
    remediation: remediates ? (strategy === 'uninstall' ? strategy : usualRemediation) : undefined,
  };
}
