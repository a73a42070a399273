import { checkUpgrade } from '../../check/upgrade';
import { engineUnder, readApplication } from '../../declarations/argocd/application';
import { type StatedVersion, argoBehaviour } from '../../declarations/behaviour';
import { isVersion } from '../../deprecations/versions';
import { withIgnoredFields } from '../../gitops/argocd/ignored-fields';
import { targetedVersion } from '../../gitops/controllers';
import { engineOf } from '../../model/engine';
import type { CheckRequest, Side } from '../../model/request';
import { CheckError, expectedOnly } from '../../util/errors';
import type { Outcome } from '../../verdict/verdict';
import { waiversOnPin } from '../../verdict/waiver-annotations';
import { missingBaseline } from '../deployed';
import type { Extras } from '../gate';
import { type Baseline, type Sync, readBaseline } from './baseline';

/** Checks one sync. The config may serve other apps too, so the outcome is partial. */
export async function checkSync(target: string, sync: Sync, extras: Extras): Promise<Outcome> {
  const { application, next, destination } = sync;
  const baseline = await readBaseline(sync).catch(expectedOnly);
  if (baseline instanceof CheckError) return withoutBaseline(target, baseline, sync.passesWithoutBaseline);

  const argo = argoBehaviour(targetedVersion(extras.knowledge, 'argocd') ?? versionOfImage());
  const request: CheckRequest = {
    ...extras,
    ...next.capabilities,
    exactApis: true,
    target,
    releaseName: next.releaseName,
    namespace: next.namespace,
    old: baseline.old,
    new: sideToApply(sync, baseline),
    engine: application ? engineUnder(readApplication(application), argo) : engineOf('argocd', { prune: false }),
    circumstances: {
      unseen: sync.whole ? undefined : 'other-source',
      awaitsCrds: application && readApplication(application).syncOptions.includes('SkipDryRunOnMissingResource=true'),
    },
  };
  const results = await checkUpgrade(request, destination instanceof CheckError ? undefined : destination);
  return {
    ...results,
    notChecked: [...(baseline.notChecked ?? []).map((entry) => ({ ...entry, target })), ...results.notChecked],
    waivers: [...(results.waivers ?? []), ...(application ? waiversOnPin(application, target) : [])],
    partial: true,
    waivesAll: baseline.first ? 'a first sync has nothing to break' : undefined,
  };
}

/** The image is built for one Argo CD. An older one prunes what a newer one would keep, so the newest is no safe guess. */
function versionOfImage(): StatedVersion | undefined {
  const version = process.env.HERMES_CHECK_ARGOCD_VERSION;
  if (!version) return undefined;
  if (isVersion(version)) return { version, from: 'HERMES_CHECK_ARGOCD_VERSION' };
  throw new CheckError(`HERMES_CHECK_ARGOCD_VERSION is "${version}", and not a version such as v3.4.3`);
}

function sideToApply({ application, next: { side } }: Sync, { counterpartOf }: Baseline): Side {
  if (!application || !counterpartOf) return side;
  return withIgnoredFields(side, readApplication(application).ignoredFields, counterpartOf);
}

export function withoutBaseline(target: string, { message }: CheckError, passes = false): Outcome {
  return {
    targets: [{ name: target }],
    findings: [],
    notChecked: [{ ...missingBaseline(message, target), limit: passes ? 'accepted' : undefined }],
    secrets: [],
    partial: true,
  };
}
