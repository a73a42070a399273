// Proposals for the keys beside a value: those that may take it, and those that must hold what the old chart assumed.
import type { ValuesEdit } from '../../model/values-edit';
import { unique } from '../../util/collections';
import { isObject } from '../../util/json';
import { type FieldPath, startsWithPath, valueAt } from '../../util/path';
import { type Effect, isSwitchValue, unmet } from '../../values/carry/effects';
import { type Fact, isBoilerplate, prints } from '../../values/carry/facts';
import type { Reading } from '../../values/carry/landings';
import { placeOf } from '../../values/carry/plan';
import type { Proposal } from '../../values/carry/proposals';
import { defaultsInUse, keysIn, shapeAt, shapeOf } from '../../values/carry/shape';
import { parentsOf } from '../../values/settings';
import { likenessOf } from '../../values/successors';
import type { Search, State } from './state';

const NEIGHBOURS = 6;
const FACTS_LOOKED_AROUND = 4;

/** A new chart's labels, names and images are its own business. */
export function isWorthRestoring(fact: Fact): boolean {
  return (
    !isBoilerplate(fact) &&
    fact.steps.at(-1) !== 'name' &&
    !fact.steps.some((step) => /^image(?:PullPolicy)?$/.test(step))
  );
}

/** A switch that moved turned on things that the old chart's defaults shaped, such as a claim's size and its mount. */
export function fillsFor(
  search: Search,
  state: State,
  effect: Effect,
  readingsFor: (fact: Fact) => Reading[][],
): Proposal[] {
  const home = placeOf(state.plan, effect.path).slice(0, -1);
  const lost = unmet(effect, state.comparison).filter((fact) => isWorthRestoring(fact) && !isUsers(search, fact));
  return lost.flatMap((fact) =>
    readingsFor(fact).flatMap(([reading, ...others]): Proposal[] => {
      const isAtHome =
        reading?.marker.form === 'scalar' && home.length > 0 && startsWithPath(reading.marker.path, home);
      if (!isAtHome || others.length > 0 || reading.text === undefined) return [];
      const value = reading.text === String(fact.value) ? fact.value : reading.text;
      return [{ step: [{ op: 'set', path: reading.marker.path, value }], prior: 0.5 }];
    }),
  );
}

/** A value that the chart looks up or branches on prints no marker, so it is tried as it is at the new keys around it. */
export function neighboursFor(search: Search, { plan, comparison }: State, effect: Effect): Proposal[] {
  const { old, next } = search.charts;
  if (effect.kind !== 'adds' || isSwitchValue(effect.value) || effect.path.some((step) => typeof step === 'number'))
    return [];
  const home =
    parentsOf(placeOf(plan, effect.path))
      .filter((path) => isObject(valueAt(defaultsInUse(next), path)))
      .at(-1) ?? [];
  const isAlike = (path: FieldPath): boolean => {
    const shape = shapeAt(shapeOf(next), path);
    return (shape === null || typeof shape === typeof effect.value) && shapeAt(shapeOf(old), path) === undefined;
  };
  // What the old chart put beside the value, as `scheme=https`, the new one may demand as a key beside it.
  const parentOf = ({ steps, value }: Fact): string =>
    /^(--.*\.)\w+=/.exec(String(value))?.[1] ?? steps.slice(0, -1).join('.');
  const beside = effect.facts
    .slice(0, FACTS_LOOKED_AROUND)
    .flatMap((own) => own.object.facts.filter((fact) => parentOf(fact) === parentOf(own) && !comparison.holds(fact)));
  const companionsOf = (to: FieldPath): ValuesEdit[] =>
    unique(beside).flatMap((fact): ValuesEdit[] => {
      const [, name = fact.steps.at(-1) ?? '', value = fact.value] = /(\w+)=(.+)/.exec(String(fact.value)) ?? [];
      const path = [...to.slice(0, -1), name];
      return name !== to.at(-1) && isAlike(path) && !isUsers(search, fact, value) ? [{ op: 'set', path, value }] : [];
    });
  return [...keysIn(shapeAt(shapeOf(next), home), 3, home)]
    .filter(isAlike)
    .toSorted((a, b) => likenessOf(effect.path, b) - likenessOf(effect.path, a))
    .slice(0, NEIGHBOURS)
    .map((to) => ({ step: [{ op: 'move', from: effect.path, to }, ...companionsOf(to)], prior: 0.5 }));
}

/** It holds a value of the user's, or is made of one, so an edit must not quote it. */
function isUsers({ effects, settings }: Search, fact: Fact, quoted = fact.value): boolean {
  return (
    fact.object.kind === 'Secret' ||
    effects.some((other) => !isSwitchValue(other.value) && other.facts.includes(fact)) ||
    settings.some(({ value }) => typeof value === 'string' && prints({ ...fact, value: quoted }, value))
  );
}
