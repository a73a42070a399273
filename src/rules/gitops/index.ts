import type { RuleDescription } from '../rule';

export const gitopsRules: readonly RuleDescription[] = [];
