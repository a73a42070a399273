import type { RuleDescription } from '../rule';
import { floatingPin } from './floating-pin';
import { deletionRules } from './removal';

export const gitopsRules: readonly RuleDescription[] = [...deletionRules, floatingPin];
