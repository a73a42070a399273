import { traitsOf } from '../../model/chart-traits';
import type { Engine } from '../../model/engine';
import type { Side } from '../../model/request';
import { mergeValues } from '../../model/values';
import type { Setting } from '../../model/values-evidence';
import type { Renderer } from '../../sources/helm/renderer';
import { asString, objectsIn, sameJson } from '../../util/json';
import { withHelpersOf } from '../../values/probe-chart';
import { nameOf } from '../../values/settings';
import { type Prober, createProber } from './prober';

/**
 * The old chart as it would render if it were kept for this upgrade. A key that only counts on a first install, or
 * that the user's own edit switches off, is then inert on both sides, and the new chart is not blamed for it.
 * Each further prober is for when the one before does not render.
 */
export function* oldProbersOf(old: Renderer, next: Renderer, engine: Engine): Generator<Prober> {
  const chart = old.lacksSubcharts ? withHelpersOf(old.chart, next.chart) : old.chart;
  // Argo CD renders every sync as a first install. Elsewhere, the new side's `lookup` finds the old release.
  const upgrading = [chart, next.chart].some((each) => traitsOf(each).asksCluster) ? next : asUpgrade(old);
  const renderers = engine.name === 'argocd' ? [old] : [upgrading, old];
  const [before, both] = [old.values.merged, mergeValues(old.values.merged, next.values.merged)];
  for (const values of sameJson(before, both) ? [both] : [both, before]) {
    for (const renderer of renderers) yield createProber(renderer, chart, values);
  }
}

function asUpgrade(renderer: Renderer): Renderer {
  return {
    ...renderer,
    render: (variation) => renderer.render({ ...variation, flags: ['--is-upgrade', ...(variation?.flags ?? [])] }),
  };
}

/** Whether a key may have worked through a subchart that the release record lacks. */
export function mayFeedLostSubchart(side: Side): (key: Setting) => boolean {
  if (side.kind !== 'stored' || side.chartPath) return () => false;
  const { chart, manifest } = side.release;
  const names = new Set([
    ...objectsIn(chart.metadata.dependencies).map(({ alias, name }) => asString(alias ?? name)),
    ...[...manifest.matchAll(/^# Source: [^/\n]+\/charts\/([^/\n]+)\//gm)].map(([, name]) => name),
  ]);
  const conditions = objectsIn(chart.metadata.dependencies).flatMap(
    ({ condition }) => asString(condition)?.split(/, */) ?? [],
  );
  return ({ path, value }) => {
    const top = String(path[0]);
    // Helm records nothing at all of a subchart that is switched off.
    const mayTurnOneOff = value === false && (top === 'tags' || (path.length === 2 && nameOf(path) === 'enabled'));
    const isShared = names.size > 0 && (top === 'global' || top === 'tags');
    return names.has(top) || isShared || mayTurnOneOff || conditions.includes(path.join('.'));
  };
}
