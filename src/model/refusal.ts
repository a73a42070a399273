import type { Location } from '../util/location';
import type { ResourceRef } from './resource';

/** Something in a repo that Flux or Argo CD will not build or apply. It is found while reading, and judged by its rule. */
export interface Refusal {
  readonly rule:
    'variable-undefined' | 'build-refused' | 'namespace-unset' | 'values-source-missing' | 'application-set-refused';
  readonly resource: ResourceRef;
  /** With the rule and the resource, it tells one from another. */
  readonly path: string;
  readonly message: string;
  readonly fix?: string;
  /** Finding a line is slow, so it waits until the refusal is reported. */
  readonly location: () => Location | undefined;
  /** This version of the controller goes on all the same, with a wrong result. */
  readonly isTolerated?: boolean;
  /** Why it may not come to pass, as a sentence. */
  readonly doubt?: string;
  /** The controller's setting that would allow it, where that may be set outside the repo. */
  readonly liftedBy?: string;
}
