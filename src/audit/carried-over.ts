// What an upgrade takes from the deployed release, beside what the repo says of the new one.
import { readSideChart } from '../gather/sides';
import type { GatheredUpgrade } from '../gather/upgrade';
import { respectingIgnoredFields } from '../gitops/argocd/ignored-fields';
import type { Deployable } from '../gitops/deployable';
import type { ChartSide, CheckRequest } from '../model/request';
import { indexByKey, keyOf } from '../model/resource';
import { valuesForUpgrade } from '../sources/helm/reuse-values';
import { resolveValues } from '../sources/helm/user-values';

type Sides = Pick<CheckRequest, 'old' | 'new' | 'evidence'>;

/** The two sides as the controller would have them, when `deployed` becomes `deployable`. */
export async function carryOver(
  { old, new: next }: Sides,
  deployed: Deployable,
  deployable: Deployable,
): Promise<Sides> {
  if (!old) return { new: next };
  if (old.kind !== 'chart' || next.kind !== 'chart') return { old, new: next };
  if (deployable.upgrade?.reusesValues) return { old, ...(await withValuesReused(old, next, deployable)) };
  return {
    old: hidesMore(deployed, deployable) ? await withValuesOf(next, old) : old,
    new: hidesMore(deployable, deployed) ? await withValuesOf(old, next) : next,
  };
}

function hidesMore({ content }: Deployable, than: Deployable): boolean {
  return content.unresolved?.hiddenKeys?.some((what) => !than.content.unresolved?.hiddenKeys?.includes(what)) ?? false;
}

/** A key that only one side sets is taken to have moved to or from a Secret that the other reads, and not to be unset. */
async function withValuesOf(other: ChartSide, side: ChartSide): Promise<ChartSide> {
  const { merged } = await resolveValues(other.values);
  return { ...side, values: [{ kind: 'inline', values: merged }, ...(side.values ?? [])] };
}

async function withValuesReused(
  old: ChartSide,
  next: ChartSide,
  { releaseName, namespace }: Deployable,
): Promise<Sides> {
  const read = await readSideChart(old);
  if (!read) return { new: next };
  const record = { name: releaseName, namespace, revision: 1, status: 'deployed', manifest: '', hooks: [] };
  const stored = { ...record, serverSide: true, chart: read.chart, config: read.values.merged };
  const { evidence, ...reused } = await valuesForUpgrade(next.values ?? [], 'reuse', stored);
  return { new: { ...next, ...reused }, evidence };
}

/** The new side with the deployed value of each field that an Application ignores. */
export function withFieldsKept(gathered: GatheredUpgrade, { upgrade: settings }: Deployable): GatheredUpgrade {
  if (!settings?.ignoredFields?.length) return gathered;
  const { old, new: next } = gathered.upgrade;
  const deployed = indexByKey(old.resources);
  const resources = respectingIgnoredFields(next.resources, settings.ignoredFields, (object) =>
    deployed.get(keyOf(object)),
  );
  return { ...gathered, upgrade: { ...gathered.upgrade, new: { ...next, resources } } };
}
