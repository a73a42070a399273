import { preparationOf, unlessPrepared } from '../../../analysis/hooks/preparations';
import { valuesKeyFor } from '../../../analysis/values-keys';
import { type Webhook, intercepts } from '../../../kubernetes/webhooks';
import { type Resource, describeResource, keyOf } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { uniqueBy } from '../../../util/collections';
import type { Detection, Rule } from '../../rule';
import { END, START, requestFor, serversOf, serviceAt, stopsAllPods, webhookNeeds, webhooksAt } from './in-force';

/** A webhook that is asked about the very pods that serve it. */
interface Loop {
  readonly webhook: Webhook;
  readonly server: Resource;
  readonly isCertain: boolean;
}

export const webhookBlocksOwnPods: Rule = {
  id: 'webhook-blocks-own-pods',
  surface: 'manifest',
  effect: 'regression',
  title: 'A webhook that fails closed comes to cover its own pods',
  explanation:
    'While one of its pods runs, all is well. Once a drain or a restart has taken them all, the server cannot ask the ' +
    'webhook, so it refuses the pods that would bring it back, and every other pod that it covers. It is a warning ' +
    'where a match condition or unseen labels of the namespace may exempt them.',
  example: "A pod mutator's failurePolicy goes from Ignore to Fail, and no selector leaves out its own namespace.",
  remedy: 'Exempt its own pods with a namespaceSelector or an objectSelector, or set failurePolicy to Ignore.',
  needs: webhookNeeds,
  *check(upgrade) {
    const loops = loopsAt(upgrade, END, upgrade.new.resources);
    const known = new Set(
      loops.length > 0 ? loopsAt(upgrade, START, upgrade.old.resources).map(({ webhook }) => webhook.name) : [],
    );
    // One that was there before bites now if the upgrade stops all its pods.
    const fresh = loops.filter(({ webhook, server }) => !known.has(webhook.name) || stopsAllPods(upgrade, [server]));
    for (const loop of uniqueBy(fresh, ({ webhook }) => keyOf(webhook.owner))) {
      // A chart may exempt its namespace by labelling it from a hook.
      const namespace = { kind: 'Namespace', name: loop.webhook.service.namespace };
      const labels = loop.webhook.entry.namespaceSelector ? preparationOf(upgrade, 'label', namespace, END) : undefined;
      yield unlessPrepared(describe(upgrade, loop), labels);
    }
  },
};

function loopsAt(upgrade: Upgrade, moment: number, workloads: readonly Resource[]): Loop[] {
  return webhooksAt(upgrade, moment)
    .filter(({ type, failsClosed }) => type === 'admission' && failsClosed)
    .flatMap((webhook) =>
      serversOf(serviceAt(upgrade, moment, webhook), workloads).flatMap((server) => {
        const request = requestFor(upgrade, 'CREATE', server, 'pod');
        const verdict = request ? intercepts(webhook, request) : 'no';
        return verdict === 'no' ? [] : [{ webhook, server, isCertain: verdict === 'yes' }];
      }),
    );
}

function describe(upgrade: Upgrade, { webhook, server, isCertain }: Loop): Detection {
  const key = valuesKeyFor(upgrade, webhook.owner, 'namespaceSelector', 'objectSelector', 'failurePolicy');
  const doubt = isCertain ? '' : ", unless a match condition or the namespace's labels exempt them";
  return {
    resource: webhook.owner,
    path: [...webhook.path, 'failurePolicy'],
    effect: isCertain ? undefined : 'breaking',
    message: `Webhook ${webhook.name} has failurePolicy Fail and covers the pods of ${describeResource(server)}, which serve it${doubt}. Whenever none of them is running, none can be created again${stopsAllPods(upgrade, [server]) ? ', and this upgrade stops them all' : ''}.`,
    fix: `Exempt its own pods with a selector, or let it fail open${key ? `; see ${key}` : ''}.`,
  };
}
