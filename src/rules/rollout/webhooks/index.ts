import type { Rule } from '../../rule';
import { webhookBlocksOwnPods } from './blocks-own-pods';
import { webhookBlocksUpgrade } from './blocks-upgrade';
import { webhookCertificateMismatch } from './certificate';
import { webhookUnreachable } from './unreachable';

export const webhookRules: readonly Rule[] = [
  webhookBlocksUpgrade,
  webhookBlocksOwnPods,
  webhookUnreachable,
  webhookCertificateMismatch,
];
