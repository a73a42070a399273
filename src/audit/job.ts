import type { Deployable } from '../gitops/deployable';
import type { DeprecationCatalog } from '../model/catalog';
import type { FeatureGates } from '../model/cluster';
import type { Results, Shard, Target } from '../model/report';
import type { CheckRequest } from '../model/request';
import type { Resource } from '../model/resource';
import type { SourceOptions } from '../sources/cache';
import type { Judgement } from '../verdict/verdict';
import type { Step } from './versions';

/** Changes a comparison before it is made, as `--fix` does. */
export type Revise = (
  request: CheckRequest,
  of: { readonly deployable: Deployable; readonly deployed?: Deployable },
) => Promise<CheckRequest>;

export interface AuditOptions extends SourceOptions {
  readonly list?: boolean;
  readonly base?: string;
  readonly to?: Step;
  readonly shard?: Shard;
  /** Patterns of targets' names. */
  readonly only?: readonly string[];
  /** Patterns of paths in the repo. */
  readonly exclude?: readonly string[];
  /** How many targets are checked at once. */
  readonly jobs?: number;
  /** Whether HelmReleases were last applied server-side, where they do not say. Default: as a new install would be. */
  readonly serverSide?: boolean;
  /** Lets the user's helmfile evaluate the repo. */
  readonly helmfile?: boolean;
  readonly kubeVersion?: string;
  readonly apiVersions?: readonly string[];
  /** The user's manifests from outside the repo. */
  readonly objects?: readonly Resource[];
  /** With `base`: those manifests before the change. */
  readonly objectsAtBase?: readonly Resource[];
  readonly knowledge: DeprecationCatalog;
  readonly featureGates?: FeatureGates;
  readonly showDiff?: boolean;
  /** Decides which versions pass under `to`. */
  readonly judgement: Judgement;
  /** By real path: what stands in for some files of the working tree. */
  readonly contents?: ReadonlyMap<string, Buffer>;
  readonly revise?: Revise;
  readonly onProgress?: (text: string) => void;
}

/** The work on one target. It depends on no other job, so that shards add up to the whole. */
export interface Job {
  readonly name: string;
  readonly run: () => Promise<Partial<Results>>;
  /** What to report of the target when `run` fails. */
  readonly target?: () => Target;
  /** The targets that it reports on, when those are several. */
  readonly covers?: readonly string[];
  /** It only reports what is known already. */
  readonly isInstant?: boolean;
}

export function instantJob(name: string, results: () => Partial<Results>): Job {
  return { name, run: () => Promise.resolve().then(results), isInstant: true };
}
