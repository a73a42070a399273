import type { Rule } from '../rule';
import { dataRules } from './data';
import { deployerLacksRights } from './deployer-rights';
import { operationsRules } from './operations';
import { orderRules } from './order';
import { podRules } from './pods';
import { settingsRules } from './settings';
import { trafficRules } from './traffic';
import { webhookRules } from './webhooks';

/** The server accepts these upgrades, and then the pods do not come up or do not work. */
export const rolloutRules: readonly Rule[] = [
  ...orderRules,
  ...podRules,
  ...webhookRules,
  deployerLacksRights,
  ...dataRules,
  ...trafficRules,
  ...settingsRules,
  ...operationsRules,
];
