import { checkUpgrade } from '../../check/upgrade';
import { ignoredFieldsOf, withIgnoredFields } from '../../gitops/argocd/ignored-fields';
import { engineOf } from '../../model/engine';
import type { Finding } from '../../model/finding';
import type { CheckRequest, Side } from '../../model/request';
import { CheckError, expectedOnly } from '../../util/errors';
import type { Outcome } from '../../verdict/verdict';
import { waiversOnPin } from '../../verdict/waiver-annotations';
import { missingBaseline } from '../deployed';
import type { Extras } from '../gate';
import { asUncertain, lacksCrd, lacksPrerequisite } from '../prerequisites';
import { syncEngine, syncOptionsOf } from './application';
import { type Baseline, type Sync, readBaseline } from './baseline';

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
    new: sideToApply(sync, baseline),
    engine: application ? syncEngine(application) : engineOf('argocd', { prune: false }),
  };
  const results = await checkUpgrade(request, destination instanceof CheckError ? undefined : destination);
  return {
    ...results,
    findings: results.findings.map((finding) =>
      baseline.first ? { ...finding, waived: FIRST_SYNC } : allowingForOthers(finding, sync),
    ),
    notChecked: [...(baseline.notChecked ?? []).map((entry) => ({ ...entry, target })), ...results.notChecked],
    waivers: [...(results.waivers ?? []), ...(application ? waiversOnPin(application, target) : [])],
    partial: true,
  };
}

function sideToApply({ application, next: { side } }: Sync, { counterpartOf }: Baseline): Side {
  if (!application || !counterpartOf) return side;
  return withIgnoredFields(side, ignoredFieldsOf(application, syncOptionsOf(application)), counterpartOf);
}

function allowingForOthers(finding: Finding, { application, whole }: Sync): Finding {
  if (!whole && lacksPrerequisite(finding)) return asUncertain(finding, 'Another source of the app may bring it.');
  const awaitsCrds = application && syncOptionsOf(application).includes('SkipDryRunOnMissingResource=true');
  return awaitsCrds && lacksCrd(finding)
    ? asUncertain(finding, 'The app expects its CRD to arrive during the sync.')
    : finding;
}

export function withoutBaseline(target: string, { message }: CheckError): Outcome {
  return {
    targets: [{ name: target }],
    findings: [],
    notChecked: [missingBaseline(message, target)],
    secrets: [],
    partial: true,
  };
}
