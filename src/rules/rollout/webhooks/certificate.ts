import { type Preparation, preparationBy, preparationOf, unlessPrepared } from '../../../analysis/hooks/preparations';
import { stepOf } from '../../../analysis/sequence';
import { rolloutsOf } from '../../../analysis/sequence/rollouts';
import { runsOnce } from '../../../analysis/sequence/stages';
import { certificatesIn, isTrusted } from '../../../kubernetes/certificates';
import type { Webhook } from '../../../kubernetes/webhooks';
import { type Resource, describeResource, keyOf } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { shellCommand } from '../../../model/words';
import { uniqueBy } from '../../../util/collections';
import { asObject } from '../../../util/json';
import { valueAt } from '../../../util/path';
import type { Detection, Rule } from '../../rule';
import { END, START, describeWebhook, formerOf, harmOf, serversOf, serviceAt, webhooksAt } from './in-force';
import { caSourceOf, hasInjector, servedChains } from './trust';

export const webhookCertificateMismatch: Rule = {
  id: 'webhook-certificate-mismatch',
  surface: 'manifest',
  effect: 'regression',
  title: "A webhook's caBundle no longer matches the certificate that it serves",
  explanation:
    "The API server calls a webhook only if its caBundle has signed the pod's certificate, for the Service's name. " +
    'The certificates of both sides are verified. It is a warning when both are renewed and nothing restarts the ' +
    'pods, since some servers reload theirs, and when whatever filled the caBundle in no longer does.',
  example: 'Each render makes a new CA, and the pod keeps the certificate that it read at its start.',
  remedy: 'Restart the pods after the upgrade, or have cert-manager or a Secret of your own provide the certificate.',
  *check(upgrade) {
    const faults = webhooksAt(upgrade, END).flatMap((webhook) => {
      const fault =
        webhook.entry.insecureSkipTLSVerify === true || hasInjector(webhook) ? undefined : faultOf(upgrade, webhook);
      return fault ? [{ ...fault, resource: webhook.owner, path: [...webhook.clientPath, 'caBundle'] }] : [];
    });
    yield* uniqueBy(faults, ({ resource }) => keyOf(resource));
  },
};

function faultOf(upgrade: Upgrade, webhook: Webhook): Detection | undefined {
  if (certificatesIn(webhook.caBundle).length === 0) return unfilled(upgrade, webhook);
  const servers = serversOf(serviceAt(upgrade, END, webhook), upgrade.new.resources);
  const mismatch = mismatchAt(upgrade, END, webhook, servers);
  if (!mismatch) return webhook.failsClosed ? stale(upgrade, webhook, servers) : undefined;
  const former = formerOf(upgrade, webhook);
  if (former && mismatchAt(upgrade, START, former, serversOf(serviceAt(upgrade, START, former), upgrade.old.resources)))
    return undefined;
  const source = caSourceOf(upgrade, webhook);
  return {
    effect: webhook.failsClosed && !source ? undefined : 'breaking',
    message: `The caBundle of ${describeWebhook(webhook)} does not accept ${mismatch}, so ${harmOf(webhook)}${source ? `, unless ${source.name} mends it` : ''}.`,
    fix: 'Have the certificate and the caBundle come from one CA. If the chart keeps the Secret with lookup, delete it just before the upgrade.',
  };
}

/** Names the certificate that the webhook's pods mount, if the API server would not accept it. */
function mismatchAt(
  upgrade: Upgrade,
  moment: number,
  webhook: Webhook,
  servers: readonly Resource[],
): string | undefined {
  const roots = certificatesIn(webhook.caBundle);
  const chains = servedChains(upgrade, moment, servers);
  const trusted = chains.filter(({ chain }) => isTrusted(chain, roots));
  const host = `${webhook.service.name}.${webhook.service.namespace}.svc`;
  const [first] = [...trusted, ...chains];
  if (!first || roots.length === 0 || trusted.some(({ chain }) => chain[0]?.checkHost(host))) return undefined;
  return `the certificate in ${describeResource(first.secret)}, which is ${trusted.length > 0 ? `not for ${host}` : 'from another CA'}`;
}

/** The Secret and the caBundle are renewed together, and the pods go on with what they read at their start. */
function stale(upgrade: Upgrade, webhook: Webhook, servers: readonly Resource[]): Detection | undefined {
  const staying = rolloutsOf(upgrade).find(
    ({ workload, pods }) =>
      servers.includes(workload) && (pods === 'kept' || pods === 'deferred') && !isReloaded(workload),
  );
  const roots = certificatesIn(webhook.caBundle);
  const held = staying?.old ? servedChains(upgrade, START, [staying.old]) : [];
  if (!staying || held.length === 0 || held.some(({ chain }) => isTrusted(chain, roots))) return undefined;
  const { workload } = staying;
  const fault: Detection = {
    effect: 'breaking',
    message: `The caBundle of ${describeWebhook(webhook)} is made anew, and nothing restarts ${describeResource(workload)}. Unless it reloads its certificate, ${harmOf(webhook)}.`,
    fix: `Give the chart a certificate that lasts, or restart the pods right after the upgrade:\n${shellCommand('kubectl', '-n', workload.namespace ?? '', 'rollout', 'restart', `${workload.kind.toLowerCase()}/${workload.name}`)}`,
  };
  return unlessPrepared(fault, preparationOf(upgrade, 'restart', workload, END));
}

/** Stakater's Reloader and Wave restart a workload when its Secret changes. */
function isReloaded({ body }: Resource): boolean {
  return Object.keys(asObject(valueAt(body, 'metadata.annotations'))).some((key) =>
    /reloader\.stakater\.com|wave\.pusher\.com/.test(key),
  );
}

/** A caBundle that is left to be filled in at run time, where the upgrade empties it and nothing does. */
function unfilled(upgrade: Upgrade, webhook: Webhook): Detection | undefined {
  if (!webhook.failsClosed || !stepOf(upgrade, webhook.owner)) return undefined;
  const former = formerOf(upgrade, webhook);
  const isWritten = valueAt(webhook.owner.body, [...webhook.clientPath, 'caBundle']) !== undefined;
  const oldManifest = upgrade.old.resources.find((old) => keyOf(old) === keyOf(webhook.owner));
  const wasWritten = former && valueAt(oldManifest?.body, [...former.clientPath, 'caBundle']) !== undefined;
  const isKept =
    oldManifest !== undefined && former !== undefined && !isWritten && !wasWritten && !upgrade.engine.replace;
  const hadOne =
    former !== undefined && (certificatesIn(former.caBundle).length > 0 || (hasInjector(former) && !oldManifest));
  const idle = isKept ? undefined : idleHook(upgrade, webhook);
  if (isKept || (!hadOne && !idle) || caSourceOf(upgrade, webhook)) return undefined;
  const why = idle
    ? `${describeResource(idle.hook)}, which fills it in, does not run in this ${upgrade.operation}`
    : 'nothing in the release fills it in';
  return {
    effect: idle ? undefined : 'breaking',
    message: `The caBundle of ${describeWebhook(webhook)} is left empty, and ${why}. Until it is set, ${harmOf(webhook)}.`,
    fix: 'Set the caBundle in your values, or turn on the hook or the CA injection that the chart offers.',
  };
}

function idleHook(upgrade: Upgrade, { owner }: Webhook): Preparation | undefined {
  const idle = upgrade.new.hooks.filter((hook) => runsOnce(hook) && !stepOf(upgrade, hook));
  return idle.flatMap((hook) => preparationBy(upgrade, hook, 'update', owner) ?? [])[0];
}
