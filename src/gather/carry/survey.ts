// Finds successors whatever their names, by rendering the new chart with markers in its keys and its switches flipped.
import type { ValuesEdit } from '../../model/values-edit';
import { groupBy, unique } from '../../util/collections';
import { type JsonObject, asArray, asObject } from '../../util/json';
import { type FieldPath, formatPath, valueAt, withValueAt } from '../../util/path';
import { compare, extraIn, isNamesake } from '../../values/carry/comparison';
import { applyEdits } from '../../values/carry/edits';
import { type Effect, isSwitchValue, unmet } from '../../values/carry/effects';
import type { Fact } from '../../values/carry/facts';
import {
  type Landing,
  type Reading,
  landingsIn,
  proposalsFrom,
  readingsOf,
  widened,
  withNestedName,
} from '../../values/carry/landings';
import { type Marked, flippedSwitches, groupsOf, keysToSurvey, markersFor } from '../../values/carry/markers';
import { editFor, isSamePath, placeOf } from '../../values/carry/plan';
import { isMended } from '../../values/carry/proof';
import { type Proposal, proposalsAt, switchesAbove } from '../../values/carry/proposals';
import { withSettings } from '../../values/settings';
import { fillsFor, isWorthRestoring, neighboursFor } from './beside';
import { type Search, type State, openEffects } from './state';

/** How many parts of the chart that are switched off are switched on to be surveyed. */
const MOST_CLOSED_PARTS = 5;
/** A switch that prints more facts than this is no single setting that a free-form key could take. */
const FEW_FACTS = 4;
const READINGS_OF_A_FACT = 4;

export async function survey(search: Search, state: State): Promise<Proposal[]> {
  const open = openEffects(search, state);
  const moved = [...state.carried].filter(({ path }) => !isSamePath(path, placeOf(state.plan, path)));
  const partial = moved.filter(
    (effect) => effect.kind !== 'removes' && unmet(effect, state.comparison).some(isWorthRestoring),
  );
  const places = [...open, ...partial].map(({ path }) => placeOf(state.plan, path));
  if (places.length === 0) return [];
  // A key that holds only a stand-in or a switch of the plan's is still free.
  const ownValues = applyEdits(
    search.values,
    state.plan.flat().filter(({ op }) => op !== 'set'),
  );
  const keys = keysToSurvey(search.charts, ownValues, places);
  const near = open.length > 0 ? keys : keys.filter((key) => places.some((place) => place[0] === key[0]));
  const [landings, bySwitches] = await Promise.all([
    landingsOf(search, state, markersFor(near, state.values, search.charts)),
    open.length > 0 ? flip(search, state, keys, open) : [],
  ]);
  const isInItsObject = ({ object }: Fact, lost: Fact): boolean => {
    const partner = state.comparison.pairs.get(lost.object);
    return partner ? isNamesake(partner, object) : !state.output.some((other) => isNamesake(other, object));
  };
  const readingsFor = (fact: Fact): Reading[][] =>
    landings
      .filter((landing) => isInItsObject(landing.fact, fact))
      .map((landing) => readingsOf(landing, fact))
      .filter((readings) => readings !== undefined);

  const telling = [...open, ...partial].filter(
    ({ kind, facts }) => kind === 'prints' || (kind === 'adds' && facts.length <= FEW_FACTS),
  );
  const lost = unique(
    telling.flatMap((effect) =>
      unmet(effect, state.comparison)
        .filter((fact) => open.includes(effect) || isWorthRestoring(fact))
        .slice(0, FEW_FACTS),
    ),
  );
  const byMarkers = lost.flatMap((fact) => {
    const owners = search.effects.filter(
      (effect) => effect.facts.includes(fact) && (effect.kind === 'prints' || telling.includes(effect)),
    );
    const ranked = readingsFor(fact)
      .flatMap((readings) => withNestedName(readings, owners))
      .map((readings) => proposalsFor(search, state, readings, owners))
      .filter(({ length }) => length > 0);
    return ranked
      .toSorted(([a], [b]) => (b?.prior ?? 0) - (a?.prior ?? 0))
      .slice(0, READINGS_OF_A_FACT)
      .flat();
  });
  const fills = partial
    .filter(({ kind }) => kind === 'adds')
    .flatMap((effect) => fillsFor(search, state, effect, readingsFor));
  return [...bySwitches, ...byMarkers, ...fills, ...open.flatMap((effect) => neighboursFor(search, state, effect))];
}

async function landingsOf({ trials, charts }: Search, state: State, markers: readonly Marked[]): Promise<Landing[]> {
  const switchesOf = ({ path }: Marked): FieldPath[] => switchesAbove([[...path, '']], state.values, charts.next);
  const bySwitches = groupBy(markers, (marker) => switchesOf(marker).map(formatPath).join());
  const closed = [...bySwitches].filter(([switches]) => switches !== '').slice(0, MOST_CLOSED_PARTS);
  let groups = [...groupsOf(bySwitches.get('') ?? []), ...closed.map(([, group]) => group)];
  const landings: Landing[] = [];
  // One marker that a template refuses spoils its group, so the group is halved, twice at most.
  for (let halvings = 0; halvings <= 2 && groups.length > 0; halvings++) {
    const variants = groups.map((group) =>
      group.reduce(
        withMarker,
        withSettings(
          state.values,
          group.flatMap(switchesOf).map((path) => ({ path, value: true })),
        ),
      ),
    );
    const outputs = await trials.near(state, variants, { withoutSchemas: true });
    groups = groups.flatMap((group, index) => {
      const output = outputs[index];
      if (output) landings.push(...landingsIn(extraIn(compare(state.output, output)), group));
      return output || group.length < 2 ? [] : [group.slice(0, group.length >> 1), group.slice(group.length >> 1)];
    });
  }
  return landings;
}

function withMarker(values: JsonObject, { path, form, value }: Marked): JsonObject {
  const present = valueAt(values, path);
  if (form === 'list') return withValueAt(values, path, [...asArray(present), value]);
  return withValueAt(values, path, form === 'map' ? { ...asObject(present), ...asObject(value) } : value);
}

function proposalsFor(
  search: Search,
  state: State,
  readings: readonly Reading[],
  owners: readonly Effect[],
): Proposal[] {
  const { next } = search.charts;
  const direct = proposalsFrom(readings, owners, state.values, next);
  const [[owner], [reading], [best]] = [owners, readings, direct];
  if (!owner || !reading || !best) return [];
  // A value that already works at one key is needed at a second.
  if (owners.every((effect) => state.carried.has(effect)))
    return direct.map(({ step, prior }) => ({
      prior,
      step: step.map((edit) => ('to' in edit ? { ...edit, keep: true } : edit)),
    }));
  const free = withSettings(
    {},
    search.settings.filter(
      ({ isStranded, effects }) => isStranded && !effects.every((effect) => state.carried.has(effect)),
    ),
  );
  const wider = widened(owner.path, reading).flatMap(({ from, to }) => {
    const value = valueAt(free, from);
    return value === undefined ? [] : proposalsAt({ path: from, value }, to, next, best.prior);
  });
  return [...direct, ...wider];
}

async function flip(
  { trials, charts, wanted }: Search,
  state: State,
  keys: readonly FieldPath[],
  open: readonly Effect[],
): Promise<Proposal[]> {
  const switches = flippedSwitches(keys, charts);
  const variants = switches.map(({ path, value }) => withValueAt(state.values, path, value));
  const outputs = await trials.near(state, variants, { withoutSchemas: true });
  return switches.flatMap(({ path: to, value }, index) => {
    const output = outputs[index];
    const after = output && compare(wanted, output);
    const mended = open.filter((effect) => after && isMended(effect, state.comparison, after));
    const successors = mended
      .filter((effect) => isSwitchValue(effect.value))
      .map(({ path, value: given }): ValuesEdit => {
        if (given === value) return { op: 'move', from: path, to };
        return {
          op: 'convert',
          from: [path],
          to,
          as: { kind: given === JSON.stringify(value) ? 'boolean' : 'negation' },
        };
      });
    const served = unique(
      mended.map(({ path }): ValuesEdit => editFor(state.plan, path) ?? { op: 'move', from: path, to: path }),
    );
    const needed =
      served.length > 0 && successors.length === 0 ? [[{ op: 'set' as const, path: to, value }, ...served]] : [];
    return [...successors.map((edit) => [edit]), ...needed].map((step) => ({ step, prior: 0.7 }));
  });
}
