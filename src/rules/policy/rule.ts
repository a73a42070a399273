import type { Severity } from '../../model/finding';
import type { Review } from '../../policy/review';
import type { Rule } from '../rule';

export interface PolicyRule extends Rule<Review> {
  readonly surface: 'policy';
  /** A broken promise is an error, whether or not it hits a user. */
  readonly severity: Severity;
}
