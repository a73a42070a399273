// Whether a unit can have changed, told without rendering a chart.
import type { Unit } from '../gitops/deployable';
import { folderDigest } from '../gitops/deployable-content';
import { isInstruction } from '../gitops/kinds';
import { type Resource, indexByKey, keyOf } from '../model/resource';
import { CheckError, expectedOnly } from '../util/errors';
import { type Json, sameJson } from '../util/json';

export async function inputsDiffer(old: Unit, next: Unit): Promise<boolean> {
  return movesInstruction(old, next) || !sameJson(await inputsOf(old), await inputsOf(next));
}

/** It applies nothing but objects that declare other units. */
export function onlyDeclares({ payload: { objects, missing = [], pins } }: Unit): boolean {
  return objects !== undefined && pins.length === 0 && missing.length === 0 && objects.every(isInstruction);
}

/** Whether the cluster serves an instruction's new API version concerns the unit that applies it. */
function movesInstruction(old: Unit, next: Unit): boolean {
  const before = indexByKey(old.payload.objects?.filter(isInstruction) ?? []);
  const moves = (object: Resource): boolean => (before.get(keyOf(object)) ?? object).apiVersion !== object.apiVersion;
  return next.payload.objects?.some(moves) ?? false;
}

async function inputsOf(unit: Unit): Promise<Json> {
  const { payload, engine, releaseName, namespace, installation, upgrade, declaration } = unit;
  const inputs = await Promise.resolve().then(payload.inputs).catch(expectedOnly);
  const known =
    inputs instanceof CheckError
      ? ['unreadable', declaration?.body ?? null, folderDigest(payload.chart?.folder)]
      : inputs;
  if (onlyDeclares(unit)) return known;
  const applying = [{ ...engine }, releaseName, namespace, { ...installation }, { ...upgrade }];
  return [known, applying, payload.doubts?.unknown.map(({ what }) => what) ?? []];
}
