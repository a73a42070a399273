import type { Rule, RuleDescription } from '../rule';

export const registryRules: readonly Rule[] = [];

export const scanRules: readonly RuleDescription[] = [];
