import { jobsThatRun } from '../../../analysis/hooks/preparations';
import { hasPort } from '../../../analysis/network/ports';
import { type Step, isAwaited, objectAt, stepOf, stepsOf, stepsOn } from '../../../analysis/sequence';
import { valuesKeyFor } from '../../../analysis/values-keys';
import { certificatesIn, isTrusted } from '../../../kubernetes/certificates';
import { isLeftAlone } from '../../../kubernetes/engine/settings';
import { replacesExisting } from '../../../kubernetes/hooks';
import { type Webhook, intercepts } from '../../../kubernetes/webhooks';
import { type Resource, describeResource, indexByKey, keyOf, sameText } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { listOf } from '../../../model/words';
import { groupBy } from '../../../util/collections';
import { sameJson } from '../../../util/json';
import { memoize } from '../../../util/memoize';
import type { Detection, Rule } from '../../rule';
import {
  END,
  START,
  describeWebhook,
  requestFor,
  serversOf,
  serviceAt,
  stopsAllPods,
  webhookNeeds,
  webhooksAt,
} from './in-force';
import { caSourceOf, servedChains } from './trust';

/** Why a call fails just then. */
interface Outage {
  /** Completes "At that moment". */
  readonly why: string;
  readonly isCertain: boolean;
}

interface Refusal extends Outage {
  readonly webhook: Webhook;
  readonly object: Resource;
}

export const webhookBlocksUpgrade: Rule = {
  id: 'webhook-blocks-upgrade',
  surface: 'manifest',
  effect: 'rejected',
  title: "The release's own webhook refuses an object of the same upgrade",
  explanation:
    'The engine sends one object right after the other. A webhook that fails closed is in force at once, while its ' +
    'pods still start, or still serve the certificate of the former CA. Helm 4 sends webhook configurations before ' +
    'all custom resources, and Helm 3 sorts them in among those by kind. It is a warning where timing decides.',
  example: 'One version adds an operator, its validating webhook and a custom resource that the webhook covers.',
  remedy: 'Upgrade in two steps, first with the covered objects turned off or with failurePolicy Ignore.',
  needs: webhookNeeds,
  *check(upgrade) {
    if (![START, END].some((moment) => webhooksAt(upgrade, moment).some(canRefuse))) return;
    const refusals = stepsOf(upgrade).flatMap((step) => refusalOf(upgrade, step) ?? []);
    for (const same of groupBy(refusals, ({ webhook }) => keyOf(webhook.owner)).values()) {
      const worst = same.find(({ isCertain }) => isCertain) ?? same[0];
      yield describe(
        upgrade,
        worst,
        same.filter(({ why }) => why === worst.why),
      );
    }
  },
};

function canRefuse({ type, failsClosed }: Webhook): boolean {
  return type !== 'aggregation' && failsClosed;
}

function describe(upgrade: Upgrade, { webhook, why, isCertain }: Refusal, all: readonly Refusal[]): Detection {
  const objects = listOf(all.map(({ object }) => describeResource(object)));
  const key = valuesKeyFor(upgrade, webhook.owner, 'failurePolicy');
  const otherwise = webhook.type === 'admission' ? ` or with ${key ?? 'its failurePolicy'} set to Ignore` : '';
  return {
    resource: webhook.owner,
    path: webhook.path,
    effect: isCertain ? undefined : 'breaking',
    message: `The API server must call ${describeWebhook(webhook)} for ${objects}. At that moment ${why}, so it ${isCertain ? 'refuses' : 'may refuse'} the change.`,
    fix: `Upgrade first with those objects turned off${otherwise}, and again when the webhook is up.`,
  };
}

function refusalOf(upgrade: Upgrade, step: Step): Refusal | undefined {
  const { object, moment, action } = step;
  const exists = objectAt(upgrade, moment, object) !== undefined;
  const isRecreated = upgrade.new.hooks.includes(object) && replacesExisting(object);
  const request =
    action === 'apply'
      ? requestFor(upgrade, exists && !isRecreated ? 'UPDATE' : 'CREATE', object, 'itself')
      : undefined;
  if (!request) return undefined;
  for (const webhook of webhooksAt(upgrade, moment).filter(canRefuse)) {
    const verdict = intercepts(webhook, request);
    const outage =
      verdict !== 'no' &&
      (request.operation === 'CREATE' || isSent(upgrade, object)) &&
      outageAt(upgrade, step, webhook);
    if (outage) return { webhook, object, why: outage.why, isCertain: outage.isCertain && verdict === 'yes' };
  }
  return undefined;
}

const oldObjects = memoize((upgrade: Upgrade) => indexByKey(upgrade.old.resources));

/** Only Helm's server-side apply sends an object that has not changed. */
function isSent(upgrade: Upgrade, object: Resource): boolean {
  const { engine } = upgrade;
  const old = oldObjects(upgrade).get(keyOf(object));
  if (!old || (engine.helmRelease && (engine.serverSide || engine.replace))) return true;
  return !isLeftAlone(engine, object) && !sameText(old, object) && !sameJson(old.body, object.body);
}

function outageAt(upgrade: Upgrade, step: Step, webhook: Webhook): Outage | undefined {
  const service = serviceAt(upgrade, step.moment, webhook);
  if (!service) {
    const comesLater = stepsOn(upgrade, webhook.service).some(({ action }) => action === 'apply');
    return comesLater ? { why: `its Service ${webhook.service.name} does not exist yet`, isCertain: true } : undefined;
  }
  if (
    !hasPort(service, webhook.port) &&
    upgrade.new.resources.includes(service) &&
    objectAt(upgrade, step.moment, webhook.owner) !== objectAt(upgrade, END, webhook.owner)
  ) {
    return {
      why: `its Service has given up port ${webhook.port}, and the webhook's new configuration comes later`,
      isCertain: true,
    };
  }
  return podsDown(upgrade, step, service) ?? distrust(upgrade, step, webhook, service);
}

function podsDown(upgrade: Upgrade, step: Step, service: Resource): Outage | undefined {
  const servers = serversOf(service, upgrade.new.resources);
  const steps = servers.flatMap((server) => stepOf(upgrade, server) ?? []);
  const [server] = servers;
  if (!server || steps.some((one) => isAwaited(upgrade, one.object) && one.stageEnd <= step.moment)) return undefined;
  const isApplied = steps.some(({ moment }) => moment < step.moment);
  if (serversOf(service, upgrade.old.resources).length + serversOf(service, upgrade.objects).length === 0) {
    const isCertain = !isApplied || !hasPause(upgrade, steps, step);
    return { why: `the new ${describeResource(server)}, which serves it, has no ready pod`, isCertain };
  }
  if (!isApplied || !stopsAllPods(upgrade, servers) || hasPause(upgrade, steps, step)) return undefined;
  return {
    why: `${describeResource(server)}, which serves it, stops its old pods before the new ones are ready`,
    isCertain: false,
  };
}

/** Whether time passes in between, as a Job runs that may be there to wait for the webhook. */
function hasPause(upgrade: Upgrade, earlier: readonly Step[], step: Step): boolean {
  const since = Math.max(...earlier.map(({ moment }) => moment));
  const isBetween = (job: Resource): boolean => {
    const run = stepOf(upgrade, job);
    return run !== undefined && isAwaited(upgrade, job) && run.moment > since && run.stageEnd <= step.moment;
  };
  return jobsThatRun(upgrade).some(isBetween);
}

function distrust(upgrade: Upgrade, step: Step, webhook: Webhook, service: Resource): Outage | undefined {
  const written = stepsOn(upgrade, webhook.owner).find(
    ({ action, moment }) => action === 'apply' && moment < step.moment,
  );
  if (!written || (written.stageEnd <= step.moment && (upgrade.engine.waits || hasPause(upgrade, [written], step))))
    return undefined;
  const roots = certificatesIn(webhook.caBundle);
  if (roots.length === 0) {
    const source = objectAt(upgrade, START, webhook.owner) ? undefined : caSourceOf(upgrade, webhook);
    return source && { why: `its caBundle has not yet been filled in by ${source.name}`, isCertain: source.isLate };
  }
  const chains = servedChains(upgrade, START, serversOf(service, upgrade.old.resources));
  if (chains.length === 0 || chains.some(({ chain }) => isTrusted(chain, roots))) return undefined;
  return {
    why: 'its caBundle is new, and the running pods still serve the certificate of the former CA',
    isCertain: true,
  };
}
