import type { ChartSide } from '../../model/request';
import type { StoredRelease } from '../../model/stored-release';
import type { Evidence } from '../../model/upgrade';
import type { ValuesInput } from '../../model/values';
import { type JsonObject, isObject, own } from '../../util/json';
import { scalarsOf, valueAt } from '../../util/path';
import { defaultsOf } from '../../yaml/chart-values';
import { resolveValues } from './user-values';

/** `helm upgrade`'s flags, in the order in which they beat one another. `default` is none of them. */
export type ValuesMode = 'reset' | 'reuse' | 'reset-then-reuse' | 'default';

export interface UpgradeValues extends Pick<ChartSide, 'values' | 'defaults'> {
  readonly evidence: Pick<Evidence, 'droppedValues' | 'reusesOldDefaults'>;
}

/** The values that `helm upgrade` would render with, given what the release stored. */
export async function valuesForUpgrade(
  given: readonly ValuesInput[],
  mode: ValuesMode,
  deployed: StoredRelease,
): Promise<UpgradeValues> {
  if (mode === 'reset') return { values: given, evidence: {} };
  const { merged, layers } = await resolveValues(given);
  const stored: ValuesInput = { kind: 'inline', values: deployed.config };
  if (mode === 'default') {
    if (Object.keys(merged).length === 0) return { values: [stored], evidence: {} };
    return { values: given, evidence: { droppedValues: notGivenAgain(deployed.config, merged) } };
  }

  // Passing the given values untouched keeps their number types, but a null or a list index then acts on stored values.
  const touchesStored = scalarsOf(merged).some(([path, value]) => {
    const index = path.findIndex((step) => typeof step === 'number');
    return (
      (value === null || index >= 0) && valueAt(deployed.config, index >= 0 ? path.slice(0, index) : path) !== undefined
    );
  });
  const values: ValuesInput[] = touchesStored
    ? [{ kind: 'inline', values: coalesce(merged, deployed.config), layers }]
    : [stored, ...given];
  if (mode === 'reset-then-reuse') return { values, evidence: {} };
  return {
    values,
    defaults: coalesce(deployed.config, defaultsOf(deployed.chart)),
    evidence: { reusesOldDefaults: true },
  };
}

/** Helm's CoalesceTables: `strong` wins, and its `null` removes the key from both. */
function coalesce(strong: JsonObject, weak: JsonObject): JsonObject {
  const result = new Map(Object.entries(strong));
  for (const [key, value] of Object.entries(weak)) {
    const winner = result.get(key);
    if (winner === null) result.delete(key);
    else if (winner === undefined) result.set(key, value);
    else if (isObject(winner) && isObject(value)) result.set(key, coalesce(winner, value));
  }
  return Object.fromEntries(result);
}

function notGivenAgain(stored: JsonObject, given: JsonObject): JsonObject | undefined {
  const dropped = Object.entries(stored).flatMap(([key, value]) => {
    const again = own(given, key);
    const rest =
      again === undefined ? value : isObject(value) && isObject(again) ? notGivenAgain(value, again) : undefined;
    return rest === undefined ? [] : [[key, rest] as const];
  });
  return dropped.length > 0 ? Object.fromEntries(dropped) : undefined;
}
