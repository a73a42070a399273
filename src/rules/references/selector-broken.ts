import { describePort, hasPort, isService, portsOf } from '../../analysis/network/ports';
import { dependantsOf, objectsBeforeAndAfter } from '../../analysis/objects';
import { successorOf } from '../../analysis/removals';
import { type Selection, labelsOf, matchesIn, selectionsOf } from '../../analysis/selectors';
import { describeRequirement, meets } from '../../kubernetes/label-selector';
import { type ResourcePair, changesOf } from '../../model/changes';
import { type Resource, describeResource, indexByKey, keyOf } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { listOf } from '../../model/words';
import { unique } from '../../util/collections';
import type { Detection, Rule } from '../rule';

export const selectorBroken: Rule = {
  id: 'selector-broken',
  surface: 'manifest',
  effect: 'regression',
  title: 'A selector stops matching the release',
  explanation:
    'Services, monitors, network policies and disruption budgets find pods and Services by their labels, and ports by ' +
    "their names. When those change, they match nothing and raise no error. For the release's own objects it is a " +
    "warning, as an operator may create what they select, unless a Service's own pods stay and it cannot reach them.",
  example: 'The Service loses the label app=shop, and your ServiceMonitor stops scraping it.',
  remedy: "Select by labels that both versions have, or add the old ones through the chart's values.",
  *check(upgrade) {
    for (const source of dependantsOf(upgrade)) {
      for (const selection of selectionsOf(source)) yield* detect(upgrade, source, selection, true);
    }
    for (const pair of changesOf(upgrade).kept) {
      for (const selection of selectionsOf(pair.new)) {
        const found = [...detect(upgrade, pair.new, selection, false), ...strayed(upgrade, pair, selection)];
        for (const detection of found) yield { effect: 'breaking', ...detection };
      }
    }
  },
};

/** The chart may narrow its own selectors on purpose, so only the user's must keep every match. */
function* detect(upgrade: Upgrade, source: Resource, selection: Selection, keepsEvery: boolean): Generator<Detection> {
  const { before, after } = objectsBeforeAndAfter(upgrade);
  const [matched, matching] = [matchesIn(before.all, selection), matchesIn(after.all, selection)];
  if (matched.length === 0) return;
  const stillMatching = indexByKey(matching);
  const relabelled = matched.flatMap((old) => after.find(old) ?? []).filter((next) => !stillMatching.has(keyOf(next)));
  const matchesNothing = matching.length === 0 && matchesIn(dependantsOf(upgrade), selection).length === 0;
  if (selection.requirements.length > 0 && (matchesNothing || (keepsEvery && relabelled.length > 0))) {
    const renamed = matchesNothing ? matched.flatMap((old) => successorOf(upgrade, old) ?? []) : [];
    const losesItsPods = isService(source) && matchesNothing && relabelled.length > 0;
    yield {
      resource: source,
      path: selection.path,
      ...(losesItsPods && { effect: 'regression' }),
      ...explain(selection, matched, [...relabelled, ...renamed]),
    };
  } else if (matching.length > 0) {
    yield* lostPorts(source, selection, matched, matching);
  }
}

/** The chart changes a Service's selector to one that no pod meets, while the pods that it had stay. */
function* strayed(upgrade: Upgrade, { old, new: next }: ResourcePair, selection: Selection): Generator<Detection> {
  const [earlier] = isService(old) ? selectionsOf(old) : [];
  if (!earlier || earlier.requirements.length === 0 || selection.requirements.length === 0) return;
  const { before, after } = objectsBeforeAndAfter(upgrade);
  if ([before.all, after.all, dependantsOf(upgrade)].some((objects) => matchesIn(objects, selection).length > 0))
    return;
  const left = matchesIn(before.all, earlier).flatMap((workload) => after.find(workload) ?? []);
  if (left.length === 0) return;
  yield { resource: next, path: selection.path, effect: 'regression', ...explain(selection, left, left) };
}

function* lostPorts(
  source: Resource,
  { ports }: Selection,
  matched: Resource[],
  matching: Resource[],
): Generator<Detection> {
  const isIn = (objects: Resource[], port: string | number): boolean => objects.some((one) => hasPort(one, port));
  // An object that lists a new port beside the old one is ready for the upgrade. Each port of a Service stands alone.
  if (!isService(source) && ports.some(({ port }) => isIn(matching, port) && !isIn(matched, port))) return;
  const offered = matching.flatMap(portsOf);
  // A container may listen on a port that it does not declare, so a number is gone only if another arrives.
  const hasNewNumber = offered.some(({ number }) => !isIn(matched, number));
  for (const { path, port } of ports) {
    if (!isIn(matched, port) || isIn(matching, port) || (typeof port === 'number' && !hasNewNumber)) continue;
    const choices = listOf(unique(offered.map(describePort)));
    yield {
      resource: source,
      path,
      // A name that no pod has leads nowhere, whatever the image listens on.
      ...(isService(source) && typeof port === 'string' && { effect: 'regression' }),
      message: `It uses port ${port} of ${namesOf(matched.filter((old) => hasPort(old, port)))}, which goes away.`,
      fix: choices ? `Use a port that stays: ${choices}.` : 'Keep the port through your values.',
    };
  }
}

function explain(
  { requirements }: Selection,
  matched: Resource[],
  relabelled: Resource[],
): Pick<Detection, 'message' | 'fix'> {
  const [first] = relabelled;
  if (!first) {
    return {
      message: `It selects ${namesOf(matched)}, which the upgrade deletes, and nothing else has ${listOf(requirements.map(describeRequirement))}.`,
      fix: 'Select what takes its place, or remove the selector.',
    };
  }
  const unmet = requirements.filter((requirement) => relabelled.some((next) => !meets(labelsOf(next), requirement)));
  const offered = Object.entries(labelsOf(first)).flatMap(([key, value]) =>
    typeof value === 'string' && !/version$|chart$|managed-by$|heritage$/.test(key) ? [`${key}=${value}`] : [],
  );
  return {
    message: `It no longer selects ${namesOf(relabelled)}, where ${listOf(unmet.map(describeRequirement))} stops matching.`,
    fix: `Add the old labels through your values${offered.length > 0 ? `, or select by the new ones: ${listOf(offered)}` : ''}.`,
  };
}

function namesOf(objects: readonly Resource[]): string {
  return listOf(objects.map(describeResource));
}
