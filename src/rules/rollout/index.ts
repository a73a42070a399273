import type { Rule } from '../rule';
import { deployerLacksRights } from './deployer-rights';
import { orderRules } from './order';
import { podRules } from './pods';

/** The server accepts these upgrades, and then the pods do not come up or do not work. */
export const rolloutRules: readonly Rule[] = [...orderRules, ...podRules, deployerLacksRights];
