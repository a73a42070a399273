import type { RuleDescription } from '../rule';
import { floatingPin } from './floating-pin';
import { refusalRules } from './refusals';
import { deletionRules } from './removal';

export const gitopsRules: readonly RuleDescription[] = [...deletionRules, floatingPin, ...refusalRules];
