import type { Rule } from '../../rule';
import { autoscalerStops } from './autoscaler';
import { evictionBlocked } from './budget';
import { tokenNotMounted } from './token';

export const operationsRules: readonly Rule[] = [autoscalerStops, evictionBlocked, tokenNotMounted];
