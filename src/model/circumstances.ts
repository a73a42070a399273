import type { Resource } from './resource';

/** What a GitOps repo or a controller shows of a change, beyond the two sides that are compared. */
export interface Circumstances {
  /** In an uninstall: what has changed, such as "chart name", so that the release is installed again right after. */
  readonly reinstalledFor?: readonly string[];
  /** The same change applies these before the release, CRDs and Namespaces among them. */
  readonly appliedFirst?: readonly Resource[];
  /** By `keyOf`: objects outside the release that the same change deletes. */
  readonly deletedAlong?: ReadonlySet<string>;
  /** By `keyOf`: objects that the Application's other sources have, so that they stay when they leave this one. */
  readonly inOtherSources?: ReadonlySet<string>;
  /** What is applied earlier and was not seen, and so may bring a CRD or a Namespace that is missing now. */
  readonly unseen?: 'other-source' | 'depends-on';
  /** The Application has the sync option `SkipDryRunOnMissingResource=true`. */
  readonly awaitsCrds?: boolean;
  /** The user's objects are the rest of a repo under review. Each answers for itself in the change that touches it. */
  readonly objectsAreNeighbours?: boolean;
  /** A change is under review, so a key that the old values lack is one that its author means to work. */
  readonly reviewsNewKeys?: boolean;
  /** By `keyOf`: objects that leave the release, and that another release or Kustomization applies from now on. */
  readonly takenOver?: ReadonlySet<string>;
  /** Placeholders stand in for text that the repo does not show. */
  readonly hasPlaceholders?: boolean;
  /**
   * What is unknown of the release's values: only the text of some variables, keys too, or keys that will arrive
   * after the change, as those of an ExternalSecret do.
   */
  readonly unknownValues?: 'variables' | 'keys' | 'awaited';
}

/** Starts every value that stands in for an unknown one. It is valid in a name, a label and a host name. */
export const PLACEHOLDER = 'x-unknown';
