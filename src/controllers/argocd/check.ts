import { checkUpgrade } from '../../check';
import { engineOf } from '../../model/engine';
import { CheckError, expectedOnly } from '../../model/errors';
import type { CheckRequest } from '../../model/request';
import type { Outcome } from '../../verdict/verdict';
import { waiversOnPin } from '../../verdict/waiver-annotations';
import { missingBaseline } from '../deployed';
import type { Extras } from '../gate';
import { syncEngine } from './application';
import { type Sync, readBaseline } from './baseline';

const FIRST_SYNC = { reason: 'a first sync has nothing to break' };

/** Checks one sync. The config may serve other apps too, so the outcome is partial. */
export async function checkSync(target: string, sync: Sync, extras: Extras): Promise<Outcome> {
  const { application, next, destination } = sync;
  const baseline = await readBaseline(sync).catch(expectedOnly);
  if (baseline instanceof CheckError) return withoutBaseline(target, baseline);

  const request: CheckRequest = {
    ...extras,
    ...next.capabilities,
    exactApis: true,
    target,
    releaseName: next.releaseName,
    namespace: next.namespace,
    old: baseline.old,
    new: next.side,
    engine: application ? syncEngine(application) : engineOf('argocd', { prune: false }),
  };
  const results = await checkUpgrade(request, destination instanceof CheckError ? undefined : destination);
  return {
    targets: results.targets,
    findings: results.findings.map((finding) => (baseline.first ? { ...finding, waived: FIRST_SYNC } : finding)),
    notChecked: [...(baseline.notChecked ?? []).map((entry) => ({ ...entry, target })), ...results.notChecked],
    waivers: [...(results.waivers ?? []), ...(application ? waiversOnPin(application, target) : [])],
    partial: true,
  };
}

export function withoutBaseline(target: string, { message }: CheckError): Outcome {
  return { targets: [{ name: target }], findings: [], notChecked: [missingBaseline(message, target)], partial: true };
}
