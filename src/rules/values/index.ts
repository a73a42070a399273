import type { Rule } from '../rule';
import { renderFailed } from './render-failed';

export const valuesRules: readonly Rule[] = [renderFailed];
