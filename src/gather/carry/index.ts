import { NEWEST_SERVER_VERSION } from '../../kubernetes/version';
import type { CarriedValues } from '../../model/carried-values';
import type { Chart } from '../../model/chart';
import type { CheckRequest } from '../../model/request';
import { mergeValues } from '../../model/values';
import type { ValuesEdit } from '../../model/values-edit';
import type { Fault } from '../../model/values-evidence';
import type { Cluster } from '../../sources/cluster/client';
import type { Renderer } from '../../sources/helm/renderer';
import { uniqueBy } from '../../util/collections';
import { type JsonObject, sameJson } from '../../util/json';
import { formatPath, valueAt } from '../../util/path';
import { applyEdits } from '../../values/carry/edits';
import { leavesOf } from '../../values/carry/effects';
import { type Output, outputReader } from '../../values/carry/facts';
import { compare } from '../../values/carry/comparison';
import type { Measured } from '../../values/carry/measured';
import { type Step, editFor, withoutEdits } from '../../values/carry/plan';
import { rewritesOf } from '../../values/carry/rewrites';
import { shapeWantedAt } from '../../values/carry/suspects';
import { withHelpersOf } from '../../values/probe-chart';
import { settingsOf } from '../../values/settings';
import { type RenderedSide, type RenderedSides, renderSides } from '../render-sides';
import { type Faults, findFaults, settingAt } from './faults';
import { type Side, measure } from './measure';
import { searchFrom } from './search';
import { type Search, openEffects } from './state';
import { tidied } from './tidy';
import { openTrials } from './trials';

/** Searches for the edits with which the new chart renders what the old one did with the user's values. */
export async function carryValues(request: CheckRequest, cluster?: Cluster): Promise<CarriedValues> {
  const version = request.kubeVersion ?? (await cluster?.gitVersion()) ?? NEWEST_SERVER_VERSION;
  const gitVersion = version.replace(/^v/, '').replace(/^\d+\.\d+$/, '$&.0');
  const sides = await renderSides(request, gitVersion, cluster);
  const before = sides.old.renderer;
  const { renderer, failure, found } = await faultsOf(request, sides, gitVersion);
  const nothing: CarriedValues = { rewrites: [], left: [], renders: failure === undefined, trials: 0, stopped: false };
  if (!before || !renderer) return nothing;
  const { chart } = renderer;
  const values = renderer.values.merged;
  if (Object.keys(values).length === 0) return nothing;

  const read = outputReader();
  const old = await openOldSide(before, renderer, read);
  const faults = found?.faults.filter(({ cause }) => cause !== 'missing') ?? [];
  const refused = uniqueBy(
    faults.map((fault) => ({ ...fault, path: settingAt(fault.path) })),
    ({ path }) => formatPath(path),
  );
  const refusals = refused.map((fault) => commentedOut(fault, values, chart));
  const standIns = (found?.standIns ?? []).map((setting): ValuesEdit => ({ op: 'set', ...setting }));
  const plan = [...refusals, ...standIns.map((edit) => [edit])];
  const opened =
    !found || found.usable ? await openTrials(renderer, chart, applyEdits(values, plan.flat()), read) : undefined;
  if (!old || !opened) return { ...nothing, left: refused.map(({ path }) => path) };

  const settings = await measure(
    settingsOf(values),
    refused.map(({ path }) => path),
    old,
    { chart, ...opened },
  );
  const search: Search = {
    charts: { old: old.chart, next: chart, catalog: request.knowledge },
    trials: opened.trials,
    values,
    wanted: old.base.output,
    settings,
    effects: settings.flatMap(({ effects }) => effects),
  };
  const start = {
    ...opened.base,
    plan,
    comparison: compare(search.wanted, opened.base.output),
    carried: new Set<never>(),
  };
  const { state: reached, stopped } = await searchFrom(search, start);
  const state = await tidied(search, reached, refusals, standIns);

  // Commenting out a key that the chart still has would hide a choice that is the user's to make.
  const choices = refusals.filter((_, index) => refused[index]?.cause === 'value').flat();
  const final = withoutEdits(state.plan, (edit) => standIns.includes(edit) || choices.includes(edit));
  // A scalar that the new chart reads, where it stands or where it had to go, is not lost but printed otherwise.
  const isRead = ({ path, isStranded }: Measured): boolean => !isStranded || editFor(final, path)?.op === 'move';
  const reshapedOnly = settings.flatMap((setting) =>
    isRead(setting) && !Array.isArray(setting.value) ? setting.effects : [],
  );
  return {
    rewrites: rewritesOf(values, final),
    left: openEffects(search, state)
      .filter((effect) => !reshapedOnly.includes(effect))
      .map(({ path }) => path),
    renders: sameJson(applyEdits(values, final.flat()), state.values),
    trials: old.trials.count() + opened.trials.count(),
    stopped,
  };
}

/** A chart may refuse to upgrade for what it looks up, as when a Secret's keys changed. The values are then tried on an install. */
async function faultsOf(
  request: CheckRequest,
  sides: RenderedSides,
  gitVersion: string,
): Promise<RenderedSide & { found?: Faults }> {
  const examined = async (side: RenderedSide): Promise<RenderedSide & { found?: Faults }> => {
    const { renderer, failure } = side;
    return renderer && failure !== undefined
      ? { ...side, found: await findFaults(renderer, sides.old.renderer?.chart, failure) }
      : side;
  };
  const upgrade = await examined(sides.new);
  if (!upgrade.found || (upgrade.found.usable && upgrade.found.faults.every(({ cause }) => cause !== 'value')))
    return upgrade;
  const { new: install } = await renderSides({ ...request, old: undefined }, gitVersion);
  return install.failure === upgrade.failure ? upgrade : examined(install);
}

/** The old chart with the values of both sides, so that what the user has moved already counts as theirs. */
async function openOldSide(old: Renderer, next: Renderer, read: (output: string) => Output): Promise<Side | undefined> {
  const chart = old.lacksSubcharts ? withHelpersOf(old.chart, next.chart) : old.chart;
  const both = mergeValues(old.values.merged, next.values.merged);
  for (const values of sameJson(both, old.values.merged) ? [both] : [both, old.values.merged]) {
    const opened = await openTrials(old, chart, values, read);
    if (opened) return { chart, ...opened };
  }
  return undefined;
}

function commentedOut({ path }: Fault, values: JsonObject, chart: Chart): Step {
  const wanted = shapeWantedAt(path, chart);
  const reason = `${chart.name} ${chart.version} refuses ${formatPath(path)}${wanted ? `, where it takes ${wanted}` : ''}`;
  return leavesOf(valueAt(values, path) ?? null, path).map((leaf) => ({ op: 'comment-out', path: leaf.path, reason }));
}
