import type { RuleDescription } from '../rule';
import { floatingPin } from './floating-pin';
import { endingRules } from './removal';

export const gitopsRules: readonly RuleDescription[] = [...endingRules, floatingPin];
