import { preparationOf, unlessPrepared } from '../../analysis/hooks/preparations';
import { definitionOf, storageVersion } from '../../kubernetes/crd/definition';
import { flawsOf } from '../../kubernetes/crd/soundness';
import { type Resource, versionOf } from '../../model/resource';
import { kubectl, shellCommand } from '../../model/words';
import { uniqueBy } from '../../util/collections';
import { stringsIn } from '../../util/json';
import { formatPath, valueAt } from '../../util/path';
import type { Detection, Rule } from '../rule';
import { type ShippedCrd, shippedCrds } from './shipped';

/** A CRD that the engine may not apply cannot be said to fail the upgrade. */
function refusal({ crd, applied }: ShippedCrd): Pick<Detection, 'resource' | 'effect'> {
  return { resource: crd, effect: applied === 'yes' ? 'rejected' : 'breaking' };
}

export const crdStoredVersionDropped: Rule = {
  id: 'crd-stored-version-dropped',
  surface: 'crd',
  effect: 'rejected',
  title: 'A CRD drops a version that objects are stored in',
  explanation:
    "The server refuses a CRD whose spec.versions lacks an entry of status.storedVersions. Without a cluster, only the old CRD's storage version is known to be there. It is a warning for a CRD that the engine does not apply.",
  example: 'The old CRD stores v1alpha1, and the new one lists only v1.',
  remedy:
    'Go through a release that lists both versions and stores the new one, rewrite every object, and then take the old version out of status.storedVersions.',
  *check(upgrade) {
    for (const shipped of shippedCrds(upgrade)) {
      const { crd, existing } = shipped;
      if (!existing || (shipped.unchanged && !existing.live)) continue;
      const listed = new Set(definitionOf(crd).versions.map(({ name }) => name));
      const stored = storedVersionsOf(existing);
      const dropped = definitionOf(existing).versions.flatMap(({ name }) =>
        listed.has(name) || stored.includes(name) ? [] : [name],
      );
      if (dropped.length > 0 && !existing.live) {
        yield {
          what: `whether ${crd.name} was ever stored as ${dropped.join(' or ')}`,
          why: 'only the cluster has status.storedVersions; if it was, the server refuses the new CRD',
          limit: 'no-cluster',
        };
      }
      for (const version of stored.filter((name) => !listed.has(name))) {
        const evidence = existing.live ? 'is in status.storedVersions' : 'is the storage version of the old CRD';
        const refused = {
          ...refusal(shipped),
          path: `spec.versions:${version}`,
          message: `${version} ${evidence} and leaves spec.versions, so the server refuses the new CRD.`,
          fix: migrationAdvice(crd, existing, listed),
        };
        yield unlessPrepared(refused, preparationOf(upgrade, 'migrate', crd));
      }
    }
  },
};

function storedVersionsOf(crd: Resource): string[] {
  const recorded = crd.live ? stringsIn(valueAt(crd.body, 'status.storedVersions')) : [];
  return recorded.length > 0 ? recorded : stringsIn([storageVersion(definitionOf(crd))?.name ?? null]);
}

function migrationAdvice(crd: Resource, existing: Resource, listed: ReadonlySet<string>): string {
  const current = storageVersion(definitionOf(existing))?.name ?? '';
  const target = listed.has(current) ? current : (storageVersion(definitionOf(crd))?.name ?? '');
  const patch = JSON.stringify({ status: { storedVersions: [target] } });
  return [
    `${listed.has(current) ? 'Rewrite' : `First install a CRD that lists both versions and stores ${target}. Then rewrite`} every object, and record that only ${target} is stored:`,
    `${shellCommand('kubectl', 'get', '--all-namespaces', '--output=json', '--', crd.name)} | kubectl replace --filename=-`,
    kubectl('patch', crd, '--subresource=status', '--type=merge', `--patch=${patch}`),
  ].join('\n');
}

export const crdInvalid: Rule = {
  id: 'crd-invalid',
  surface: 'crd',
  effect: 'rejected',
  title: 'The server refuses a CRD',
  explanation:
    'A CRD needs a name made of its plural and group, exactly one storage version, and a structural schema whose defaults fit it. It is a warning for a CRD that the engine does not apply.',
  example: 'The enum of spec.mode is respelt, and its default is not.',
  remedy: 'Correct the CRD, or stay on a version of the chart whose CRD is valid.',
  *check(upgrade) {
    for (const shipped of shippedCrds(upgrade)) {
      const { crd, existing, unchanged } = shipped;
      if (unchanged || versionOf(crd.apiVersion) !== 'v1') continue;
      const flaws = uniqueBy(flawsOf(crd, existing), ({ path }) => formatPath(path));
      // The server goes on accepting what it has accepted once.
      const tolerated = new Set(
        existing && flaws.length > 0 ? Array.from(flawsOf(existing), ({ problem }) => problem) : [],
      );
      for (const { path, problem } of flaws) {
        if (!tolerated.has(problem)) yield { ...refusal(shipped), path, message: `The server refuses it: ${problem}.` };
      }
    }
  },
};
