// The fields of the maps that the readers go through, as of Flux 2.9 and Argo CD 3.5, with those of older API versions.
import { APPLICATION, APPLICATION_SET, FLUX_KUSTOMIZATION, HELM_RELEASE } from './kinds';

/** `any` is a field that is not read, or is read whatever it holds. A list is written as its one item. */
export type Shape = 'any' | 'text' | 'flag' | 'map' | readonly [Shape] | Fields;

export interface Fields {
  readonly [field: string]: Shape;
}

function each(shape: Shape, names: string): Fields {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, shape]));
}

const REFERENCE = each('text', 'apiVersion kind name namespace');
const PATCHES: Shape = [{ patch: 'text', ...each('map', 'target options'), path: 'any' }];
const IMAGES: Shape = [each('text', 'name newName newTag digest')];

const RECONCILED: Fields = {
  ...each('text', 'interval timeout serviceAccountName targetNamespace'),
  ...each('any', 'healthCheckExprs'),
  suspend: 'flag',
  dependsOn: [each('text', 'name namespace readyExpr')],
  kubeConfig: each('map', 'secretRef configMapRef'),
  commonMetadata: each('map', 'labels annotations'),
};

const CHART: Fields = {
  ...each('text', 'chart version interval reconcileStrategy valuesFile'),
  sourceRef: REFERENCE,
  valuesFiles: ['text'],
  ignoreMissingValuesFiles: 'flag',
  verify: 'any',
};

const HELM_ACTION: Fields = {
  ...each('flag', 'disableHooks disableOpenAPIValidation disableSchemaValidation disableTakeOwnership'),
  ...each('flag', 'disableWait disableWaitForJobs'),
  ...each('text', 'crds timeout serverSideApply'),
  ...each('map', 'remediation strategy'),
};

const HELM_RELEASE_SPEC: Fields = {
  ...RECONCILED,
  ...each('text', 'releaseName storageNamespace postRenderStrategy'),
  ...each('any', 'driftDetection maxHistory persistentClient rollback test uninstall waitStrategy'),
  chart: { metadata: 'any', spec: CHART },
  chartRef: REFERENCE,
  values: 'map',
  valuesFrom: [{ ...each('text', 'kind name valuesKey targetPath'), ...each('flag', 'literal optional') }],
  postRenderers: [
    { kustomize: { patches: PATCHES, images: IMAGES, ...each(['map'], 'patchesStrategicMerge patchesJson6902') } },
  ],
  install: { ...HELM_ACTION, ...each('flag', 'createNamespace replace skipCRDs') },
  upgrade: { ...HELM_ACTION, ...each('flag', 'cleanupOnFail force preserveValues'), chartNameChangeStrategy: 'text' },
};

const KUSTOMIZATION_SPEC: Fields = {
  ...RECONCILED,
  ...each('text', 'path namePrefix nameSuffix deletionPolicy retryInterval'),
  ...each('flag', 'prune force wait ignoreMissingComponents'),
  ...each('any', 'buildMetadata ignore validation patchesStrategicMerge patchesJson6902'),
  sourceRef: REFERENCE,
  components: ['text'],
  patches: PATCHES,
  images: IMAGES,
  decryption: 'map',
  healthChecks: [REFERENCE],
  postBuild: {
    substitute: 'map',
    substituteFrom: [{ ...each('text', 'kind name'), optional: 'flag' }],
    substituteStrategy: 'text',
  },
};

const SOURCE: Fields = {
  ...each('text', 'url interval timeout provider serviceAccountName ignore'),
  ...each('any', 'secretRef certSecretRef proxySecretRef accessFrom verify'),
  ...each('flag', 'suspend insecure'),
};

const ARGO_SOURCE: Fields = {
  ...each('text', 'repoURL path chart targetRevision tagPrefix ref name'),
  ksonnet: 'any',
  helm: {
    ...each('text', 'releaseName namespace kubeVersion version values'),
    ...each('flag', 'ignoreMissingValueFiles passCredentials skipCrds skipSchemaValidation skipTests'),
    ...each(['text'], 'valueFiles apiVersions'),
    valuesObject: 'map',
    parameters: [{ ...each('text', 'name value'), forceString: 'flag' }],
    fileParameters: [each('text', 'name path')],
  },
  kustomize: {
    ...each('text', 'namePrefix nameSuffix namespace version kubeVersion'),
    ...each('flag', 'commonAnnotationsEnvsubst forceCommonAnnotations forceCommonLabels ignoreMissingComponents'),
    ...each('flag', 'labelIncludeTemplates labelWithoutSelector'),
    ...each(['text'], 'images components apiVersions'),
    ...each('map', 'commonLabels commonAnnotations'),
    patches: PATCHES,
    replicas: [each('text', 'name count')],
  },
  directory: { ...each('text', 'include exclude'), ...each('flag', 'recurse disableExtensionFilter'), jsonnet: 'any' },
  plugin: { name: 'text', ...each(['map'], 'env parameters') },
};

const APPLICATION_SPEC: Fields = {
  ...each('text', 'project revisionHistoryLimit'),
  info: 'any',
  source: ARGO_SOURCE,
  sources: [ARGO_SOURCE],
  sourceHydrator: 'map',
  destination: each('text', 'name server namespace'),
  ignoreDifferences: ['map'],
  syncPolicy: {
    ...each('any', 'retry managedNamespaceMetadata'),
    automated: each('flag', 'prune selfHeal allowEmpty enabled'),
    syncOptions: ['text'],
  },
};

/** The `spec` of each kind, by `groupKindOf`. */
export const SPEC_SHAPES: ReadonlyMap<string, Fields> = new Map([
  [HELM_RELEASE, HELM_RELEASE_SPEC],
  [FLUX_KUSTOMIZATION, KUSTOMIZATION_SPEC],
  ['HelmChart.source.toolkit.fluxcd.io', { ...CHART, suspend: 'flag', accessFrom: 'any' }],
  ['HelmRepository.source.toolkit.fluxcd.io', { ...SOURCE, type: 'text', passCredentials: 'flag' }],
  [
    'OCIRepository.source.toolkit.fluxcd.io',
    { ...SOURCE, layerSelector: 'any', ref: each('text', 'digest semver semverFilter tag') },
  ],
  [
    'GitRepository.source.toolkit.fluxcd.io',
    {
      ...SOURCE,
      ...each('any', 'include recurseSubmodules sparseCheckout gitImplementation'),
      ref: each('text', 'branch commit name semver tag'),
    },
  ],
  [APPLICATION, APPLICATION_SPEC],
  [
    APPLICATION_SET,
    {
      ...each('any', 'applyNestedSelectors ignoreApplicationDifferences preservedFields strategy syncPolicy'),
      generators: ['map'],
      goTemplate: 'flag',
      goTemplateOptions: ['text'],
      template: { metadata: 'map', spec: APPLICATION_SPEC },
      templatePatch: 'text',
    },
  ],
]);
