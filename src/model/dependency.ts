import type { Location } from '../util/location';

/** Something that must be ready before a release is applied: an entry of Flux's `dependsOn`, or of helmfile's `needs`. */
export interface Dependency {
  /** The identity of the deployable that it means. */
  readonly identity: string;
  /** The same for people, and as the name of the object that would declare it. */
  readonly target: { readonly kind: string; readonly namespace?: string; readonly name: string };
  /** The list that holds it, such as `spec.dependsOn`. */
  readonly field: string;
  readonly location: () => Location | undefined;
  /** Nothing outside the repo can meet it. */
  readonly isLocal?: boolean;
  /** It has to exist, and need not be ready. */
  readonly hasOwnCondition?: boolean;
}
