import type { CheckRequest } from '../../model/request';
import type { Evidence } from '../../model/upgrade';
import type { Renderer } from '../../sources/helm/renderer';
import { valueAt } from '../../util/path';
import { overlaps } from '../../values/carry/plan';
import { isDropped } from '../../values/carry/shape';
import { gatherValuesEvidence } from '../probes/evidence';
import type { RenderedSide } from '../render-sides';
import { findFaults } from './faults';

/** For a chart that does not render: every key at fault, and which of the other keys it no longer reads. */
export async function lookBehindFailure(
  request: CheckRequest,
  old: RenderedSide,
  renderer: Renderer,
  failure: string,
): Promise<Pick<Evidence, 'faults' | 'mayHaveMoreFaults' | 'values'>> {
  // With the old defaults, or with values that are not all known, the keys are not to blame.
  const { unknownValues = 'variables' } = request.circumstances ?? {};
  if (request.evidence?.reusesOldDefaults || unknownValues !== 'variables') return {};
  const oldChart = old.renderer?.chart;
  const { faults, usable, isCutShort } = await findFaults(renderer, oldChart, failure);
  if (!usable || !oldChart || faults.length === 0) return { faults, mayHaveMoreFaults: isCutShort };

  const withoutFaults = { ...renderer, values: { ...renderer.values, merged: usable.values } };
  const found = await gatherValuesEvidence({ ...request, evidence: undefined }, old, {
    renderer: withoutFaults,
    output: usable.output,
  });
  // A key that the chart still has may lie idle only because one at fault was taken out.
  const inert = found.inert.filter(
    ({ path }) =>
      valueAt(renderer.values.merged, path) !== undefined &&
      isDropped(path, oldChart, renderer.chart) &&
      !faults.some((fault) => overlaps(fault.path, path)),
  );
  return { faults, values: { ...found, inert, notChecked: [] } };
}
