// Which certificate a webhook's pods serve, and who tells the API server to trust it.
import type { X509Certificate } from 'node:crypto';
import { preparationOf } from '../../../analysis/hooks/preparations';
import { referencesOf } from '../../../analysis/references';
import { mayAt } from '../../../analysis/rights';
import { objectAt } from '../../../analysis/sequence';
import { rolloutsOf } from '../../../analysis/sequence/rollouts';
import { runsOnce } from '../../../analysis/sequence/stages';
import { certificatesIn } from '../../../kubernetes/certificates';
import { dataOf } from '../../../kubernetes/keyed-data';
import type { Webhook } from '../../../kubernetes/webhooks';
import { type Resource, describeResource } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { asObject } from '../../../util/json';
import { valueAt } from '../../../util/path';
import { END } from './in-force';

export interface ServedChain {
  readonly server: Resource;
  readonly secret: Resource;
  /** Leaf first. */
  readonly chain: readonly X509Certificate[];
}

/** The certificates that these workloads mount along with a private key. If one that may hold more is unseen, none. */
export function servedChains(upgrade: Upgrade, moment: number, servers: readonly Resource[]): ServedChain[] {
  const mounted = servers.flatMap((server) =>
    referencesOf(server)
      .filter(({ target, path }) => target.kind === 'Secret' && path.includes('volumes'))
      .map(({ target }) => ({ server, secret: objectAt(upgrade, moment, target) })),
  );
  if (mounted.some(({ secret }) => !secret || dataOf(secret).size === 0)) return [];
  return mounted.flatMap(({ server, secret }) => {
    const entries = secret ? [...dataOf(secret)] : [];
    if (!secret || !entries.some(([, text]) => text.includes('PRIVATE KEY-'))) return [];
    return entries
      .filter(([key]) => !/(?:^|[-_.])(?:ca|root)/i.test(key))
      .map(([, text]) => ({ server, secret, chain: certificatesIn(text) }))
      .filter(({ chain }) => chain.length > 0);
  });
}

export interface CaSource {
  /** For people. */
  readonly name: string;
  /** It acts only when all objects have been applied. */
  readonly isLate: boolean;
}

/** cert-manager and OpenShift are asked with an annotation. */
export function hasInjector({ owner }: Webhook): boolean {
  return Object.keys(asObject(valueAt(owner.body, 'metadata.annotations'))).some((key) => /inject-.*ca/.test(key));
}

/** What writes the caBundle at run time: an injector, a hook, or a controller of the release that has the right to. */
export function caSourceOf(upgrade: Upgrade, webhook: Webhook): CaSource | undefined {
  if (hasInjector(webhook)) return { name: 'the CA injector', isLate: false };

  const controller = rolloutsOf(upgrade).find(
    ({ workload }) => !runsOnce(workload) && mayAt(upgrade, END, workload, ['patch', 'update'], webhook.owner),
  );
  if (controller) return { name: describeResource(controller.workload), isLate: false };
  const patch = preparationOf(upgrade, 'update', webhook.owner, END);
  return patch && { name: describeResource(patch.hook), isLate: true };
}
