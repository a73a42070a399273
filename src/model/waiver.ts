import type { Location } from '../util/location';

/** Accepts the findings of one rule that match everything else that it names. */
export interface Waiver {
  rule: string;
  /** `Kind/name` or `Kind/namespace/name`. Here, in `path` and in `target`, `*` stands for any text. */
  resource?: string;
  /** A field or values key, with everything below it. */
  path?: string;
  fingerprint?: string;
  target?: string;
  reason: string;
  /** The last day on which it holds. */
  expires?: string;
  /** The newest chart version for which it holds. */
  untilVersion?: string;
  location?: Location;
  /** Under `audit --base`: the base does not have it. */
  added?: boolean;
  /** Why it does not count. */
  ignored?: string;
}
