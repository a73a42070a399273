import type { Rule } from '../../rule';

export const applyRules: readonly Rule[] = [];
