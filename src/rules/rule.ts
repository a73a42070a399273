import type { Query } from '../model/cluster';
import type { Effect, Finding, NotChecked, Severity, Surface } from '../model/finding';
import type { Resource, ResourceRef } from '../model/resource';
import type { Upgrade } from '../model/upgrade';
import type { Location } from '../util/location';
import type { FieldPath } from '../util/path';

/** What `explain` and the rule reference say about a rule. */
export interface RuleDescription {
  /** Permanent. */
  readonly id: string;
  readonly surface: Surface;
  readonly effect: Effect;
  /** Where it differs from the effect's default. */
  readonly severity?: Severity;
  /** A short clause, as a heading over the rule's findings: "An immutable field changes". */
  readonly title: string;
  readonly explanation: string;
  readonly example: string;
  readonly remedy: string;
}

/** A rule is pure: its input in, detections out. */
export interface Rule<Input = Upgrade> extends RuleDescription {
  /**
   * What it will look up (analysis/lookup.ts) beyond the release's own objects. With a cluster these are read before
   * `check` runs, so ask only for what this upgrade makes matter.
   */
  needs?(upgrade: Upgrade): Iterable<Query>;
  check(input: Input): Iterable<Detection | NotChecked>;
}

/** One occurrence. With the rule and the target, `resource` and `path` identify it, so the pair must be unique. */
export interface Detection extends Pick<Finding, 'message' | 'fix' | 'edits' | 'change' | 'parts' | 'removal'> {
  /** Where it differs from the rule's default. */
  effect?: Effect;
  /** Where one run of the rule covers several targets. */
  target?: string;
  resource?: Resource | ResourceRef;
  path?: FieldPath | string;
  /** Defaults to the place of `path` in the resource's own file. */
  location?: Location;
}
