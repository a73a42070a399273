import type { FieldPath } from '../../util/path';

/** Something in an object that the schema refuses. */
export interface Violation {
  /** `unknown`: the model cannot tell whether the server would refuse it. */
  readonly kind: 'undeclared' | 'type' | 'required' | 'duplicate' | 'value' | 'rule' | 'transition' | 'unknown';
  readonly path: FieldPath;
  /** Completes "spec.size ...". It quotes the schema and never the object, whose values may be secret. */
  readonly problem: string;
}
