import type { Readiness } from '../../model/readiness';
import type { Rule } from '../rule';
import { kubeletSkew } from './kubelet-skew';
import { chartRefusesVersion, nextRenderFails } from './releases';

/** What stands in the way of an upgrade of Kubernetes, beyond what the registry lists. */
export const readinessRules: readonly Rule<Readiness>[] = [chartRefusesVersion, nextRenderFails, kubeletSkew];
