import { KEEP_POLICY, type Removal, workloadPairs } from '../../analysis/removals';
import { type Resource, describeResource, isCrd, keyOf } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { listOf } from '../../model/words';
import { chartFileText } from '../../yaml/chart-values';

/** Why an object leaves the release, as a sentence without its full stop. */
export function causeOf(upgrade: Upgrade, { resource, hook, successor }: Removal): string {
  const { reinstalledFor } = upgrade.circumstances;
  if (reinstalledFor) return `A change of its ${listOf(reinstalledFor)} uninstalls the release first`;
  if (upgrade.operation === 'uninstall') return 'The release is uninstalled';
  if (hook) return 'It becomes a hook, which is no part of the release';
  if (upgrade.new.crds.some((crd) => keyOf(crd) === keyOf(resource))) {
    return 'It moves to crds/, which is no part of the release';
  }
  const heir = successor ?? workloadPairs(upgrade).find(({ old }) => old === resource)?.new;
  if (heir && !isCrd(resource)) return `It gives way to ${describeResource(heir)}`;
  const template = newTemplateOf(upgrade, resource);
  if (/\bif\b[^}]*\.Release\.Is(?:Install|Upgrade)\b/.test(template)) {
    return 'Its template tests for a first install, and does not render it on an upgrade';
  }
  if (/\blookup\s+"/.test(template)) return 'Its template uses lookup, and does not render it once it exists';
  return 'The new version no longer has it';
}

function newTemplateOf(upgrade: Upgrade, { origin }: Resource): string {
  const { chart } = upgrade.new;
  return (chart && origin && chartFileText(chart, origin.file)) ?? '';
}

/** The annotation that makes the engine leave an object in the cluster. */
export function keepAnnotation({ engine, operation }: Upgrade): string {
  if (engine.helmRelease) return `${KEEP_POLICY}=keep`;
  return engine.name === 'argocd'
    ? `argocd.argoproj.io/sync-options=Prune=false${operation === 'uninstall' ? ',Delete=false' : ''}`
    : 'kustomize.toolkit.fluxcd.io/prune=disabled';
}
