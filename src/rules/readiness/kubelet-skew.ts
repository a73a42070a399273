import { minorOf } from '../../kubernetes/version';
import type { Readiness } from '../../model/readiness';
import { brokenAlready, listOf } from '../../model/words';
import { asString } from '../../util/json';
import { valueAt } from '../../util/path';
import type { Rule } from '../rule';

const KUBELET_VERSION = 'status.nodeInfo.kubeletVersion';

/** A kubelet may be three minor releases behind its API server, or two if it is older than 1.25. */
function oldestKubeletFor(server: number): number {
  return server - 3 >= 25 ? server - 3 : server - 2;
}

function isSupported(kubelet: number, server: number): boolean {
  return oldestKubeletFor(server) <= kubelet && kubelet <= server;
}

export const kubeletSkew: Rule<Readiness> = {
  id: 'kubelet-skew',
  surface: 'registry',
  effect: 'regression',
  title: "A Node's kubelet is outside the supported skew",
  explanation:
    'Kubernetes supports a kubelet that is up to three minor releases older than the API server (two, for a kubelet before 1.25), and none that is newer. Installers and managed services refuse an upgrade that would leave one outside that range.',
  example: 'A Node runs kubelet 1.31, and the control plane is to go from 1.34 to 1.35.',
  remedy: 'Upgrade or replace the Node before the control plane.',
  *check({ nodes, current, target }) {
    const server = minorOf(target.version);
    const silent: string[] = [];
    for (const node of nodes) {
      const version = asString(valueAt(node.body, KUBELET_VERSION)) ?? '';
      if (!/^v?1\.\d/.test(version)) {
        silent.push(node.name);
        continue;
      }
      const kubelet = minorOf(version);
      if (isSupported(kubelet, server)) continue;
      const already = isSupported(kubelet, minorOf(current.version)) ? '' : ` ${brokenAlready(current.version)}.`;
      const range = `1.${oldestKubeletFor(server)} to 1.${server}`;
      yield {
        resource: node,
        path: KUBELET_VERSION,
        message: `Its kubelet is ${version}, and an API server of ${target.version} supports ${range}.${already}`,
        fix: `Bring the Node to a version from ${range}.`,
      };
    }
    if (silent.length > 0)
      yield { what: `the kubelet of ${listOf(silent, 5)}`, why: 'it has reported no version', limit: 'undecidable' };
  },
};
