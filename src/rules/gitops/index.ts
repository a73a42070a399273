import type { RuleDescription } from '../rule';
import { baseBroken } from './broken-base';
import { floatingPin } from './floating-pin';
import { refusalRules } from './refusals';
import { deletionRules } from './removal';

export const gitopsRules: readonly RuleDescription[] = [...deletionRules, baseBroken, floatingPin, ...refusalRules];
