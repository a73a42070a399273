/**
 * A field that names another object: with a string, with a map, or with a list of either. A map may go on to give
 * `namespace`, `kind`, `port`, `key`, `items` and `optional`.
 */
export interface NamingField {
  readonly kind: string;
  /** The key of the map that holds the name, unless that is `name`. */
  readonly nameIn?: string;
  /** The kinds in which the field has this meaning. Without it, any kind: operators copy Kubernetes' spelling. */
  readonly only?: readonly string[];
  /** The port that the API server calls when none is given. */
  readonly defaultPort?: number;
  /** Every key is read, unless some are picked. */
  readonly readsAllKeys?: boolean;
}

const CALLED_BY_THE_SERVER = [
  'MutatingWebhookConfiguration',
  'ValidatingWebhookConfiguration',
  'APIService',
  'CustomResourceDefinition',
];

/** By the field's name. The first entry that fits counts. */
export const NAMING_FIELDS: readonly (readonly [string, NamingField])[] = [
  ['service', { kind: 'Service', only: CALLED_BY_THE_SERVER, defaultPort: 443 }],
  ['service', { kind: 'Service', only: ['Ingress'] }],
  ['backend', { kind: 'Service', only: ['Ingress'], nameIn: 'serviceName' }],
  ['serviceName', { kind: 'Service', only: ['StatefulSet'] }],
  [
    'services',
    { kind: 'Service', only: ['IngressRoute', 'IngressRouteTCP', 'IngressRouteUDP', 'TraefikService', 'HTTPProxy'] },
  ],
  ['to', { kind: 'Service', only: ['Route'] }],
  ['alternateBackends', { kind: 'Service', only: ['Route'] }],
  ['alertmanagers', { kind: 'Service', only: ['Prometheus'] }],
  ['backendRef', { kind: 'Service' }],
  ['backendRefs', { kind: 'Service' }],
  ['stableService', { kind: 'Service' }],
  ['canaryService', { kind: 'Service' }],
  ['activeService', { kind: 'Service' }],
  ['previewService', { kind: 'Service' }],

  ['secret', { kind: 'Secret', nameIn: 'secretName', readsAllKeys: true }],
  ['secretName', { kind: 'Secret' }],
  ['secretRef', { kind: 'Secret', readsAllKeys: true }],
  ['secretKeyRef', { kind: 'Secret' }],
  ['imagePullSecrets', { kind: 'Secret' }],
  ['nodePublishSecretRef', { kind: 'Secret' }],
  ['certificateRefs', { kind: 'Secret' }],
  ['credentialName', { kind: 'Secret' }],
  ['bearerTokenSecret', { kind: 'Secret' }],
  ['keySecret', { kind: 'Secret' }],
  ['credentials', { kind: 'Secret', only: ['ServiceMonitor', 'PodMonitor', 'Probe', 'ScrapeConfig'] }],
  ['username', { kind: 'Secret', only: ['ServiceMonitor', 'PodMonitor', 'Probe', 'ScrapeConfig'] }],
  ['password', { kind: 'Secret', only: ['ServiceMonitor', 'PodMonitor', 'Probe', 'ScrapeConfig'] }],
  ['secretTargetRef', { kind: 'Secret', only: ['TriggerAuthentication'] }],
  ['configMap', { kind: 'ConfigMap', readsAllKeys: true }],
  ['configMapRef', { kind: 'ConfigMap', readsAllKeys: true }],
  ['configMapKeyRef', { kind: 'ConfigMap' }],

  ['serviceAccountName', { kind: 'ServiceAccount' }],
  ['serviceAccountRef', { kind: 'ServiceAccount' }],
  ['roleRef', { kind: 'Role' }],

  ['persistentVolumeClaim', { kind: 'PersistentVolumeClaim', nameIn: 'claimName' }],
  ['volumeName', { kind: 'PersistentVolume', only: ['PersistentVolumeClaim'] }],
  ['storageClassName', { kind: 'StorageClass' }],
  ['priorityClassName', { kind: 'PriorityClass' }],
  ['runtimeClassName', { kind: 'RuntimeClass' }],
  ['ingressClassName', { kind: 'IngressClass' }],
  ['gatewayClassName', { kind: 'GatewayClass' }],

  ['scaleTargetRef', { kind: 'Deployment' }],
  ['workloadRef', { kind: 'Deployment' }],
  ['targetRef', { kind: 'Service' }],
  ['targetRefs', { kind: 'Service' }],
  ['parentRefs', { kind: 'Gateway' }],
  ['issuerRef', { kind: 'Issuer' }],
  ['secretStoreRef', { kind: 'SecretStore' }],
  ['middlewares', { kind: 'Middleware', only: ['IngressRoute'] }],
  ['policyName', { kind: 'ValidatingAdmissionPolicy', only: ['ValidatingAdmissionPolicyBinding'] }],
];

/** A longer name that ends in one of these means the same: `passwordSecretRef`, `tlsSecretName`. */
export const NAMING_SUFFIX = /(?:SecretRef|SecretKeyRef|SecretName|ConfigMapRef|ConfigMapKeyRef)$/;

/** Annotations that name an object, each with its kind. */
export const NAMING_ANNOTATIONS = [
  ['cert-manager.io/cluster-issuer', 'ClusterIssuer'],
  ['cert-manager.io/issuer', 'Issuer'],
] as const;

/** Below these, keys are the user's own words or the server's, and name nothing. */
export const FREE_FIELDS = new Set([
  'metadata',
  'status',
  'labels',
  'annotations',
  'matchLabels',
  'selector',
  'nodeSelector',
  'data',
  'stringData',
  'binaryData',
  'versions',
]);

/** Kinds whose controller writes a Secret, and where they name it. It is their own name when that is left out. */
export const SECRET_MAKERS = new Map([
  ['Certificate', 'spec.secretName'],
  ['ExternalSecret', 'spec.target.name'],
  ['SealedSecret', 'spec.template.metadata.name'],
  ['VaultStaticSecret', 'spec.destination.name'],
]);
