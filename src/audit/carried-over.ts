// What an upgrade takes from the deployed release, beside what the repo says of the new one.
import { readSideChart } from '../gather/sides';
import { withIgnoredFields } from '../gitops/argocd/ignored-fields';
import type { Unit } from '../gitops/deployable';
import { renderObjects } from '../gitops/render';
import type { ChartSide, CheckRequest, Side } from '../model/request';
import { type Resource, inNamespace, indexByKey, keyOf } from '../model/resource';
import { valuesForUpgrade } from '../sources/helm/reuse-values';
import { resolveValues } from '../sources/helm/user-values';

type Sides = Pick<CheckRequest, 'old' | 'new' | 'evidence'>;

/** The two sides as the controller would have them, when `deployed` becomes `unit`. */
export async function carryOver({ old, new: next }: Sides, deployed: Unit, unit: Unit): Promise<Sides> {
  if (!old) return { new: next };
  if (unit.upgrade?.ignoredFields?.length) return { old, new: await withFieldsKept(old, next, unit) };
  if (old.kind !== 'chart' || next.kind !== 'chart') return { old, new: next };
  if (unit.upgrade?.reusesValues) return { old, ...(await withValuesReused(old, next, unit)) };
  return {
    old: hidesMore(deployed, unit) ? await withValuesOf(next, old) : old,
    new: hidesMore(unit, deployed) ? await withValuesOf(old, next) : next,
  };
}

function hidesMore({ payload }: Unit, than: Unit): boolean {
  return payload.doubts?.hiddenKeys?.some((what) => !than.payload.doubts?.hiddenKeys?.includes(what)) ?? false;
}

/** A key that only one side sets is taken to have moved to or from a Secret that the other reads, and not to be unset. */
async function withValuesOf(other: ChartSide, side: ChartSide): Promise<ChartSide> {
  const { merged } = await resolveValues(other.values);
  return { ...side, values: [{ kind: 'inline', values: merged }, ...(side.values ?? [])] };
}

async function withValuesReused(old: ChartSide, next: ChartSide, { releaseName, namespace }: Unit): Promise<Sides> {
  const read = await readSideChart(old);
  if (!read) return { new: next };
  const record = { name: releaseName, namespace, revision: 1, status: 'deployed', manifest: '', hooks: [] };
  const stored = { ...record, serverSide: true, chart: read.chart, config: read.values.merged };
  const { evidence, ...reused } = await valuesForUpgrade(next.values ?? [], 'reuse', stored);
  return { new: { ...next, ...reused }, evidence };
}

async function withFieldsKept(old: Side, next: Side, unit: Unit): Promise<Side> {
  const placed = (object: Resource): Resource => inNamespace(object, object.namespace ?? unit.namespace);
  const deployed = indexByKey((await renderObjects(old, unit)).map(placed));
  return withIgnoredFields(next, unit.upgrade?.ignoredFields ?? [], (object) => deployed.get(keyOf(placed(object))));
}
