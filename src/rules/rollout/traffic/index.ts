import type { Rule } from '../../rule';
import { outsideAddressChanged } from './exposure';
import { ingressRouteTaken } from './ingress-clash';
import { ingressClassChanged } from './ingress-class';
import { serviceSelectsOtherPods } from './other-pods';
import { networkPolicyCutsOff } from './policy-clients';
import { probePortMissing } from './probe-port';
import { routeLeadsNowhere } from './route-backend';
import { serviceDropsRunningPods } from './running-pods';
import { targetPortMissing } from './target-port';

export const trafficRules: readonly Rule[] = [
  probePortMissing,
  targetPortMissing,
  serviceDropsRunningPods,
  serviceSelectsOtherPods,
  networkPolicyCutsOff,
  outsideAddressChanged,
  ingressClassChanged,
  ingressRouteTaken,
  routeLeadsNowhere,
];
