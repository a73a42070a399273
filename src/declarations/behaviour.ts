// Where Flux and Argo CD behave differently from one version, or one setting, to the next.
import semver from 'semver';

export interface FluxBehaviour {
  /** Which version this is and how that is known, for a report. */
  readonly basis: string;
  /** The Helm that helm-controller has built in. */
  readonly helm: 'helm3' | 'helm4';
  /** A variable with no value and no default fails the Kustomization. */
  readonly strictSubstitution: boolean;
  /** A chart from an OCIRepository gets its digest as build metadata. */
  readonly tracksChartDigest: boolean;
  /** Unless `postRenderStrategy` says otherwise. */
  readonly postRendersHooks: boolean;
  /** An entry of `images` is merged with the file's entry of that name, and does not replace it. */
  readonly mergesImages: boolean;
  /** A first install applies server-side, unless it says otherwise. */
  readonly installsServerSide: boolean;
}

export interface ArgoBehaviour {
  readonly basis: string;
  /** `Prune=false` and `Delete=false` count on an Application, as defaults for its objects. */
  readonly hasPruneDefaults: boolean;
  readonly hasTagPrefix: boolean;
  /** Kustomize may load files from outside a kustomization's folder. */
  readonly liftsLoadRestrictions: boolean;
}

/** A controller's version, and where it is stated. */
export interface StatedVersion {
  readonly version: string;
  readonly from: string;
}

const NEWEST_FLUX = '2.9';
const NEWEST_ARGO_CD = '3.5';

/** `settings` is text that may hold the controllers' flags. Without a version, the newest is taken. */
export function fluxBehaviour(stated?: StatedVersion, settings = ''): FluxBehaviour {
  const since = (bound: string): boolean => reaches(stated?.version ?? NEWEST_FLUX, bound);
  const gate = (name: string): boolean | undefined => {
    const value = new RegExp(`^[^#\\n]*\\b${name}=(true|false)`, 'm').exec(settings)?.[1];
    return value === undefined ? undefined : value === 'true';
  };
  return {
    basis: basisOf('Flux', 'flux', stated, NEWEST_FLUX),
    helm: since('2.8') ? 'helm4' : 'helm3',
    strictSubstitution: gate('StrictPostBuildSubstitutions') ?? since('2.9'),
    tracksChartDigest: !gate('DisableChartDigestTracking'),
    postRendersHooks: since('2.9') && !gate('UseHelm3Defaults'),
    mergesImages: since('2.9.3'),
    installsServerSide: since('2.8') && !gate('UseHelm3Defaults'),
  };
}

export function argoBehaviour(stated?: StatedVersion, settings = ''): ArgoBehaviour {
  const since = (bound: string): boolean => reaches(stated?.version ?? NEWEST_ARGO_CD, bound);
  return {
    basis: basisOf('Argo CD', 'argocd', stated, NEWEST_ARGO_CD),
    hasPruneDefaults: since('3.4'),
    hasTagPrefix: since('3.5'),
    liftsLoadRestrictions: /^[^#\n]*--load[-_]restrictor[= ]+["']?(?:LoadRestrictionsNone|none)/m.test(settings),
  };
}

/** `2.9` stands for its newest patch. */
function reaches(version: string, bound: string): boolean {
  return semver.intersects(version.replace(/[-+].*/, ''), `>=${bound}`);
}

function basisOf(title: string, target: string, stated: StatedVersion | undefined, newest: string): string {
  return stated
    ? `${title} ${stated.version}, from ${stated.from}`
    : `${title} ${newest}, since no version was found and no --target ${target}=VERSION was given`;
}
