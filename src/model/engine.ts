export const ENGINE_NAMES = ['helm3', 'helm4', 'argocd', 'flux'] as const;
export type EngineName = (typeof ENGINE_NAMES)[number];

/** Who applies the change, and how. Annotations on an object can override this; see kubernetes/engine. */
export interface Engine {
  readonly name: EngineName;
  /** Helm's library does the work and keeps a release record: Helm itself, or a Flux HelmRelease. */
  readonly helmRelease: boolean;
  readonly serverSide: boolean;
  /** How the old release was applied, which decides who owns its fields. */
  readonly wasServerSide: boolean;
  /** Server-side apply takes fields from other managers instead of failing. */
  readonly forceConflicts: boolean;
  /** Objects are sent whole, not patched: Helm's `--force`, Argo CD's `Replace=true`. */
  readonly replace: boolean;
  /** An object that cannot be updated is deleted and created again: Argo CD's `Force=true`, Flux's `force`. */
  readonly recreate: boolean;
  /** Objects that exist and belong to no release, or to another, are adopted. */
  readonly takeOwnership: boolean;
  /** Objects that leave the manifests are deleted. */
  readonly prune: boolean;
  /** An Application's `Prune=false` and `Delete=false`, which hold for each object that has no such option itself. */
  readonly syncDefaults?: readonly string[];
  /** The release's workloads must get ready before it goes on: Helm's `--wait`, and Flux unless `disableWait` is set. */
  readonly waits: boolean;
  /** A failed upgrade is rolled back at once: `--atomic`, `--rollback-on-failure`, Flux's remediation. */
  readonly rollsBack: boolean;
  /** The service account that Flux acts as, where that is not its own. */
  readonly account?: { readonly namespace: string; readonly name: string };
  /**
   * What happens to a chart's `crds/`: nothing, missing CRDs are created, or existing ones are updated too.
   * `create-maybe-update` is Flux's default, where both outcomes must be checked.
   */
  readonly crds: 'skip' | 'create' | 'update' | 'create-maybe-update';
}

const HELM_3: Engine = {
  name: 'helm3',
  helmRelease: true,
  serverSide: false,
  wasServerSide: false,
  forceConflicts: false,
  replace: false,
  recreate: false,
  takeOwnership: false,
  prune: true,
  waits: false,
  rollsBack: false,
  crds: 'skip',
};

const HELM_4: Engine = { ...HELM_3, name: 'helm4', serverSide: true, wasServerSide: true };

const DEFAULTS: Record<EngineName, Engine> = {
  helm3: HELM_3,
  helm4: HELM_4,
  argocd: { ...HELM_3, name: 'argocd', helmRelease: false, forceConflicts: true, takeOwnership: true, crds: 'update' },
  flux: {
    ...HELM_4,
    name: 'flux',
    forceConflicts: true,
    takeOwnership: true,
    waits: true,
    crds: 'create-maybe-update',
  },
};

/** An engine as it behaves out of the box, on a release that it installed itself, but for the given settings. */
export function engineOf(name: EngineName, settings: Partial<Engine> = {}): Engine {
  const given = Object.entries(settings).filter(([, value]) => value !== undefined);
  const wasServerSide = settings.serverSide ?? DEFAULTS[name].wasServerSide;
  return { ...DEFAULTS[name], wasServerSide, ...Object.fromEntries(given) };
}
