import { lookUp } from '../../../analysis/lookup';
import { hasPort } from '../../../analysis/network/ports';
import { stepsOn } from '../../../analysis/sequence';
import { rolloutsOf } from '../../../analysis/sequence/rollouts';
import { valuesKeyFor } from '../../../analysis/values-keys';
import { isAddOn } from '../../../kubernetes/served-apis';
import type { Webhook } from '../../../kubernetes/webhooks';
import type { NotChecked } from '../../../model/finding';
import { type Resource, describeResource, keyOf } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { uniqueBy } from '../../../util/collections';
import { valueAt } from '../../../util/path';
import type { Detection, Rule } from '../../rule';
import {
  END,
  START,
  describeWebhook,
  formerOf,
  harmOf,
  serversOf,
  serviceAt,
  webhookNeeds,
  webhooksAt,
} from './in-force';

export const webhookUnreachable: Rule = {
  id: 'webhook-unreachable',
  surface: 'manifest',
  effect: 'regression',
  title: 'Nothing answers a webhook that the API server must call',
  explanation:
    'A conversion webhook, an aggregated API or an admission webhook that fails closed names a Service that is ' +
    'missing, lacks the port, or leads to no pod. That includes one that the upgrade leaves behind, in crds/ or as a ' +
    'hook, while it takes the Service away. Without a cluster, a Service counts as missing only if it bears the ' +
    "release's name.",
  example: "A CRD gains a conversion webhook, while the chart's webhook.enabled is false.",
  remedy: "Turn the chart's webhook server on, or take the webhook out.",
  needs: webhookNeeds,
  *check(upgrade) {
    const webhooks = webhooksAt(upgrade, END).filter(({ failsClosed }) => failsClosed);
    for (const webhook of uniqueBy(webhooks, ({ owner, service, port }) => `${keyOf(owner)} ${service.name} ${port}`)) {
      const fault = faultOf(upgrade, webhook);
      if (fault) yield fault;
    }
  },
};

function faultOf(upgrade: Upgrade, webhook: Webhook): Detection | NotChecked | undefined {
  const former = formerOf(upgrade, webhook);
  const isSame = former?.failsClosed && former.service.name === webhook.service.name && former.port === webhook.port;
  const before = serviceAt(upgrade, START, webhook);
  const after = serviceAt(upgrade, END, webhook);
  const hadPort = before !== undefined && hasPort(before, webhook.port);
  if (isSame && !hadPort) return undefined;

  const name = describeResource({ apiVersion: 'v1', ...webhook.service });
  if (after && (hasPort(after, webhook.port) || valueAt(after.body, 'spec.type') === 'ExternalName')) {
    return hasNoPods(upgrade, after, isSame ? before : undefined)
      ? describe(upgrade, webhook, `${name}, which leads to no pod`)
      : undefined;
  }
  // That an object of the manifest names what the release drops is a broken reference. CRDs are not searched for those.
  const isInManifest = upgrade.new.resources.some((object) => keyOf(object) === keyOf(webhook.owner));
  if (hadPort && isInManifest && webhook.type !== 'conversion') return undefined;
  if (after) return describe(upgrade, webhook, `port ${webhook.port} of ${name}, which has no such port`);
  if (before) return describe(upgrade, webhook, `${name}, which the upgrade deletes`);
  const isTheReleases =
    webhook.service.name.includes(upgrade.releaseName) || stepsOn(upgrade, webhook.service).length > 0;
  if (isTheReleases || lookUp(upgrade, webhook.service).status === 'absent') {
    return describe(upgrade, webhook, `${name}, which the release does not create`);
  }
  return { what: `whether ${name} exists`, why: 'a new webhook calls it, and it was not seen', limit: 'not-given' };
}

/** Said only of the release's own Service, and only where it led to a pod before or is newly called. */
function hasNoPods(upgrade: Upgrade, service: Resource, before: Resource | undefined): boolean {
  if (!upgrade.new.resources.includes(service) || !valueAt(service.body, 'spec.selector')) return false;
  const running = rolloutsOf(upgrade)
    .filter(({ replicas }) => replicas > 0)
    .map(({ workload }) => workload);
  if (serversOf(service, [...running, ...upgrade.objects]).length > 0) return false;
  if (before) return serversOf(before, upgrade.old.resources).some(({ body }) => valueAt(body, 'spec.replicas') !== 0);
  // An operator may make the pods for one of the release's custom resources.
  return serversOf(service, upgrade.new.resources).length > 0 || !upgrade.new.resources.some(isAddOn);
}

function describe(upgrade: Upgrade, webhook: Webhook, what: string): Detection {
  const key = valuesKeyFor(
    upgrade,
    webhook.owner,
    'webhook.enabled',
    'webhooks.enabled',
    'admissionWebhooks.enabled',
    'webhook.create',
  );
  const isLeftBehind = stepsOn(upgrade, webhook.owner).length === 0;
  return {
    resource: webhook.owner,
    path: [...webhook.clientPath, 'service'],
    message: `For ${describeWebhook(webhook)} the API server calls ${what}, so ${harmOf(webhook)}.`,
    fix: isLeftBehind
      ? `The upgrade leaves this ${webhook.owner.kind} as it is. Take the webhook out of it, or point it at the new Service.`
      : `Turn the webhook's server on${key ? ` with ${key}` : ''}, or point the webhook at a Service and a port that exist.`,
  };
}
