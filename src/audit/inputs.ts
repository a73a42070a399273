// Whether a deployable can have changed, told without rendering a chart.
import { isGitOpsObject } from '../declarations/kinds';
import type { Deployable } from '../gitops/deployable';
import { folderDigest } from '../gitops/deployable-content';
import { type Resource, indexByKey, keyOf } from '../model/resource';
import { CheckError, badInputOnly } from '../util/errors';
import { type Json, sameJson } from '../util/json';

export async function inputsDiffer(old: Deployable, next: Deployable): Promise<boolean> {
  return changesApiVersion(old, next) || !sameJson(await inputsOf(old), await inputsOf(next, old));
}

/** It applies nothing but objects that declare other deployables. */
export function onlyDeclares({ content: { objects, missing = [], pins } }: Deployable): boolean {
  return objects !== undefined && pins.length === 0 && missing.length === 0 && objects.every(isGitOpsObject);
}

/** Whether the cluster serves the new API version of a HelmRelease or its like concerns the deployable that applies it. */
function changesApiVersion(old: Deployable, next: Deployable): boolean {
  const before = indexByKey(old.content.objects?.filter(isGitOpsObject) ?? []);
  const moves = (object: Resource): boolean => (before.get(keyOf(object)) ?? object).apiVersion !== object.apiVersion;
  return next.content.objects?.some(moves) ?? false;
}

export async function inputsOf(deployable: Deployable, deployed = deployable): Promise<Json> {
  const { content, releaseName, namespace, installation, upgrade, declaration } = deployable;
  const inputs = await Promise.resolve().then(content.inputs).catch(badInputOnly);
  const known =
    inputs instanceof CheckError
      ? ['unreadable', declaration?.body ?? null, folderDigest(content.chart?.folder)]
      : inputs;
  if (onlyDeclares(deployable)) return known;
  const engine = deployable.engineAfter?.(deployed.engine) ?? deployable.engine;
  const applying = [JSON.stringify(engine), releaseName, namespace, { ...installation }, { ...upgrade }];
  return [known, applying, content.unresolved?.unknown.map(({ what }) => what) ?? []];
}
