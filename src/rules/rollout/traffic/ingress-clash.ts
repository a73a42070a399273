import { listAll } from '../../../analysis/lookup';
import {
  type IngressRoute,
  clashingRoutes,
  describeRoute,
  ingressClassOf,
  isDefaultClass,
  isIngress,
  routesOf,
} from '../../../analysis/network/ingress-routes';
import { objectsBeforeAndAfter } from '../../../analysis/objects';
import { isPlaceholder } from '../../../analysis/placeholders';
import { objectAt, stepOf } from '../../../analysis/sequence';
import { type Resource, describeResource, keyOf } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { kubectl } from '../../../model/words';
import { uniqueBy } from '../../../util/collections';
import { objectsIn } from '../../../util/json';
import { valueAt } from '../../../util/path';
import type { Detection, Rule } from '../../rule';

const [INGRESSES, CLASSES, WEBHOOKS] = [
  { kind: 'Ingress' },
  { kind: 'IngressClass' },
  { kind: 'ValidatingWebhookConfiguration' },
];

/** ingress-nginx refuses an Ingress whose host and path another one has. */
const NGINX = { webhook: 'validate.nginx.ingress.kubernetes.io', controller: 'k8s.io/ingress-nginx' };

export const ingressRouteTaken: Rule = {
  id: 'ingress-route-taken',
  surface: 'manifest',
  effect: 'regression',
  title: 'Two Ingresses claim one host and path',
  explanation:
    "A controller serves only one of them, most often the older. ingress-nginx's webhook refuses the second. Helm " +
    'creates a renamed Ingress before it deletes the old one, so there a rename is refused too; where that webhook is ' +
    'likely and not in sight, it is a warning. Canaries and other classes are apart.',
  example: 'Ingress shop is renamed shop-web, and is refused while shop still has shop.example.com/.',
  remedy: 'Delete the other Ingress just before the upgrade, or keep the old name through your values.',
  *needs(upgrade) {
    if (newRoutesOf(upgrade).length > 0) yield* [INGRESSES, CLASSES, WEBHOOKS];
  },
  *check(upgrade) {
    const routes = newRoutesOf(upgrade);
    if (routes.length === 0) return;
    const { before, after } = objectsBeforeAndAfter(upgrade);
    const classes = listAll(upgrade, CLASSES).objects;
    const others = listAll(upgrade, INGRESSES).objects.filter((one) => !before.find(one) && !after.find(one));
    const lasting = clashingRoutes([...classes, ...others, ...after.all.filter(isIngress)]);
    const found = routes.flatMap((route) => {
      const { ingress } = route;
      const rivalIn = (clashes: IngressRoute[][]): IngressRoute | undefined =>
        clashes
          .find((group) => group.some((one) => one.ingress === ingress && describeRoute(one) === describeRoute(route)))
          ?.find((one) => one.ingress !== ingress);
      const rival = rivalIn(lasting);
      if (rival) return [forGood(upgrade, route, rival)];
      const moment = stepOf(upgrade, ingress)?.moment ?? 0;
      const present = before.all
        .filter((one) => isIngress(one) && keyOf(one) !== keyOf(ingress))
        .flatMap((one) => objectAt(upgrade, moment, one) ?? []);
      const passing = rivalIn(clashingRoutes([...classes, ...present, ingress]));
      return (passing && whileApplied(upgrade, route, passing)) ?? [];
    });
    yield* uniqueBy(found, ({ resource }) => resource);
  },
};

/** The routes that their Ingress did not have, or not in this class. */
function newRoutesOf({ old, new: next }: Upgrade): IngressRoute[] {
  const identityOf = (route: IngressRoute): string =>
    [keyOf(route.ingress), ingressClassOf(route.ingress), describeRoute(route)].join(' ');
  const had = new Set(old.resources.filter(isIngress).flatMap(routesOf).map(identityOf));
  return next.resources
    .filter(isIngress)
    .flatMap(routesOf)
    .filter((route) => !had.has(identityOf(route)) && !isPlaceholder(route.host));
}

/** Whether ingress-nginx's webhook judges the Ingress. */
function webhookOver(upgrade: Upgrade, ingress: Resource): 'seen' | 'likely' | undefined {
  const name = ingressClassOf(ingress);
  const ingressClass = listAll(upgrade, CLASSES).objects.find((one) =>
    name ? one.name === name : isDefaultClass(one),
  );
  const isNginx = ingressClass
    ? valueAt(ingressClass.body, 'spec.controller') === NGINX.controller
    : name?.includes('nginx');
  const { objects, isComplete } = listAll(upgrade, WEBHOOKS);
  if (!isNginx) return undefined;
  if (objects.some(({ body }) => objectsIn(body.webhooks).some((webhook) => webhook.name === NGINX.webhook)))
    return 'seen';
  return isComplete ? undefined : 'likely';
}

function forGood(upgrade: Upgrade, route: IngressRoute, rival: IngressRoute): Detection {
  const isRefused = webhookOver(upgrade, route.ingress) === 'seen';
  const isSameBackend = route.backend === rival.backend;
  const outcome = isRefused ? "ingress-nginx's webhook refuses it" : 'the controller serves only one of the two';
  return {
    resource: route.ingress,
    path: route.field,
    effect: isRefused ? 'rejected' : isSameBackend || !route.host ? 'breaking' : undefined,
    message: `It claims ${describeRoute(route)}, which ${describeResource(rival.ingress)} has too, so ${outcome}.`,
    fix: 'Turn one of them off, or give it a host or path of its own.',
  };
}

function whileApplied(upgrade: Upgrade, route: IngressRoute, rival: IngressRoute): Detection | undefined {
  const webhook = webhookOver(upgrade, route.ingress);
  return (
    webhook && {
      resource: route.ingress,
      path: route.field,
      effect: webhook === 'seen' ? 'rejected' : 'breaking',
      message: `It is applied while ${describeResource(rival.ingress)} still has ${describeRoute(route)}, so ingress-nginx's webhook${webhook === 'seen' ? '' : ', if you run it,'} refuses it.`,
      fix: `Keep the old name through your values, or delete the old one just before you upgrade:\n${kubectl('delete', rival.ingress)}`,
    }
  );
}
