import { listAll } from '../../../analysis/lookup';
import { CLASS_ANNOTATION, ingressClassOf, isDefaultClass, isIngress } from '../../../analysis/network/ingress-routes';
import { dependantsOf, objectsBeforeAndAfter } from '../../../analysis/objects';
import { isPlaceholder } from '../../../analysis/placeholders';
import { isUsersChoice, valuesKeyBehind, valuesKeyFor } from '../../../analysis/values-keys';
import { type Resource, describeResource } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { listOf } from '../../../model/words';
import { uniqueBy } from '../../../util/collections';
import { scalarsOf, valueAt } from '../../../util/path';
import type { Detection, Rule } from '../../rule';
import { earlierFormOf } from './pairs';

const CLASSES = { kind: 'IngressClass' };
const CLASS_FIELD = ['spec', 'ingressClassName'];

export const ingressClassChanged: Rule = {
  id: 'ingress-class-changed',
  surface: 'manifest',
  effect: 'regression',
  title: 'An Ingress loses its controller',
  explanation:
    'A controller serves the Ingresses of its class, and those with none if its class is the default. An Ingress that ' +
    'comes to name a class which the cluster lacks is served by nobody. It is a warning where the class changes to ' +
    'one that may exist, or is dropped, and where a class stops being the default or becomes a second one.',
  example: 'ingress.className gains the default nginx, which beats your annotation for the class edge.',
  remedy: 'Set the class in your values, and name it in each of your Ingresses.',
  *needs(upgrade) {
    const shipsClass = [...upgrade.old.resources, ...upgrade.new.resources].some(isClass);
    if (shipsClass || reclassified(upgrade).length > 0) yield CLASSES;
  },
  *check(upgrade) {
    for (const ingress of reclassified(upgrade)) yield* detect(upgrade, ingress);
    yield* changesOfClasses(upgrade);
  },
};

function isClass({ kind }: Resource): boolean {
  return kind === CLASSES.kind;
}

function formerClassOf(upgrade: Upgrade, ingress: Resource): string | undefined {
  const old = earlierFormOf(upgrade, ingress);
  return old && ingressClassOf(old);
}

/** The Ingresses whose class changes, and new ones of a class that the release did not use. */
function reclassified(upgrade: Upgrade): Resource[] {
  const used = upgrade.old.resources.filter(isIngress).map(ingressClassOf);
  return upgrade.new.resources.filter(isIngress).filter((ingress) => {
    const name = ingressClassOf(ingress);
    if (isPlaceholder(name)) return false;
    return earlierFormOf(upgrade, ingress) ? name !== formerClassOf(upgrade, ingress) : !used.includes(name);
  });
}

function classesAfter(upgrade: Upgrade): Resource[] {
  const { before, after } = objectsBeforeAndAfter(upgrade);
  const others = listAll(upgrade, CLASSES).objects.filter((one) => !before.find(one));
  return uniqueBy([...after.all.filter(isClass), ...others], ({ name }) => name);
}

function* detect(upgrade: Upgrade, ingress: Resource): Generator<Detection> {
  const [before, after] = [formerClassOf(upgrade, ingress), ingressClassOf(ingress)];
  const classes = classesAfter(upgrade);
  const defaultClass = classes.find(isDefaultClass)?.name;
  const isField = Boolean(valueAt(ingress.body, CLASS_FIELD));
  const path = isField || !after ? CLASS_FIELD : ['metadata', 'annotations', CLASS_ANNOTATION];
  const key =
    valuesKeyBehind(upgrade, ingress, path) ??
    valuesKeyFor(upgrade, ingress, 'ingress.className', 'ingress.ingressClassName');
  const names = classes.map(({ name }) => name);
  const found = {
    resource: ingress,
    path,
    fix: `Set ${key ?? 'its class in your values'} to ${before ?? defaultClass ?? "your controller's class"}.`,
  };

  // A controller answers to the annotation without an IngressClass.
  if (isField && listAll(upgrade, CLASSES).isComplete && !names.some((name) => name === after)) {
    const message = `It names the class ${after}, and the cluster has ${listOf(names) || 'no IngressClass'}, so no controller serves it.`;
    yield { ...found, message };
  } else if (
    earlierFormOf(upgrade, ingress) &&
    (before ?? defaultClass) !== (after ?? defaultClass) &&
    !isUsersChoice(upgrade, after)
  ) {
    const outcome = after
      ? `only a controller of the class ${after} serves it`
      : 'it is served only by a controller that takes Ingresses with no class';
    // A class that the user's values have had all along now reaches the Ingress.
    const isIntended = !before && scalarsOf(upgrade.new.values.merged).some(([, value]) => value === after);
    yield {
      ...found,
      effect: isIntended ? 'note' : 'breaking',
      message: `Its class goes from ${before ?? 'none'} to ${after ?? 'none'}, so ${outcome}.`,
    };
  }
}

/** What the release's own IngressClasses do to the Ingresses of others. */
function* changesOfClasses(upgrade: Upgrade): Generator<Detection> {
  const { before, after } = objectsBeforeAndAfter(upgrade);
  const [had, has] = [before.all.filter(isClass), after.all.filter(isClass)];
  if (had.length + has.length === 0) return;
  const defaults = classesAfter(upgrade).filter(isDefaultClass);
  const ingresses = dependantsOf(upgrade).filter(isIngress);
  const namesOf = (some: readonly Resource[]): string => listOf(some.map(describeResource));

  for (const old of had) {
    const later = after.find(old);
    const annotated = ingresses.filter(
      (one) => !later && !valueAt(one.body, CLASS_FIELD) && ingressClassOf(one) === old.name,
    );
    const losesDefault = isDefaultClass(old) && defaults.length === 0;
    const orphans = [...annotated, ...ingresses.filter((one) => losesDefault && !ingressClassOf(one))];
    if (orphans.length === 0 && !(later && losesDefault)) continue;
    const key = later && valuesKeyFor(upgrade, later, 'ingressClass.isDefaultClass', 'ingressClassResource.default');
    yield {
      resource: later ?? old,
      // A controller may go on answering to the annotation.
      effect: orphans.length > annotated.length ? undefined : 'breaking',
      message: `${later ? 'It is no longer the default class' : 'It is deleted'}, so ${namesOf(orphans) || 'Ingresses that name no class'} may be left with no controller.`,
      fix: `${key ? `Set ${key} to true` : 'Keep it as it is through your values'}, or set ingressClassName in each Ingress first.`,
    };
  }
  const rivals = defaults.filter((one) => !has.includes(one));
  for (const next of rivals.length > 0 && !had.some(isDefaultClass) ? has.filter(isDefaultClass) : []) {
    yield {
      resource: next,
      effect: 'breaking',
      message: `It becomes a default class beside ${namesOf(rivals)}, so new Ingresses that name no class may go to either.`,
      fix: 'Turn the default off in your values.',
    };
  }
}
