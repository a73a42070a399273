import type { RuleDescription } from '../rule';

export const policyRules: readonly RuleDescription[] = [];
