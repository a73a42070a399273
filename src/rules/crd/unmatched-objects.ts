import { distance } from 'fastest-levenshtein';
import { apisDefinedBy, isAddOn } from '../../kubernetes/served-apis';
import type { ApiResource } from '../../model/cluster';
import type { NotChecked } from '../../model/finding';
import { type Resource, describeResource, groupKindOf, groupOf, isCrd, sameText } from '../../model/resource';
import { type Upgrade, objectsOf } from '../../model/upgrade';
import { listOf } from '../../model/words';
import { unique } from '../../util/collections';
import { sameJson } from '../../util/json';
import { formatLocation, locate } from '../../util/location';

/**
 * The user's objects that are meant for a CRD that changes, and that name a kind, group or version which no release of it
 * has. No schema can be held against them, so the upgrade must not pass as if they were safe.
 */
export function* unmatchedObjects(upgrade: Upgrade): Generator<NotChecked> {
  const [before, after] = [upgrade.old, upgrade.new].map((release) => objectsOf(release).filter(isCrd)) as [
    Resource[],
    Resource[],
  ];
  const files = upgrade.objects.filter((object) => !object.live && isAddOn(object));
  if (files.length === 0 || before.length === 0) return;
  const isKept = (crd: Resource): boolean =>
    after.some((next) => next.name === crd.name && (sameText(crd, next) || sameJson(crd.body.spec, next.body.spec)));
  const changing = apisDefinedBy(before.filter((crd) => !isKept(crd)));
  const defined = apisDefinedBy([...before, ...after, ...upgrade.objects]);
  for (const object of changing.length > 0 ? files : []) {
    const mismatch = mismatchOf(object, changing, defined);
    if (!mismatch) continue;
    const place = locate(object.origin, [mismatch.field]);
    yield { what: describeResource(object), why: `${place ? `${formatLocation(place)}: ` : ''}${mismatch.why}` };
  }
}

function mismatchOf(
  object: Resource,
  changing: readonly ApiResource[],
  defined: readonly ApiResource[],
): { field: string; why: string } | undefined {
  const { apiVersion, kind } = object;
  const versions = defined.filter((api) => groupKindOf(api) === groupKindOf(object)).map((api) => api.apiVersion);
  if (versions.length > 0) {
    if (versions.includes(apiVersion) || !changing.some((api) => groupKindOf(api) === groupKindOf(object)))
      return undefined;
    return { field: 'apiVersion', why: `its CRD serves no ${apiVersion}, only ${listOf(unique(versions))}` };
  }
  const group = groupOf(apiVersion);
  const meant = changing.find((api) => isTypoOf(kind, api.kind) && isTypoOf(group, groupOf(api.apiVersion)));
  return (
    meant && {
      field: meant.kind === kind ? 'apiVersion' : 'kind',
      why: `no CRD defines ${groupKindOf(object)}; did you mean ${groupKindOf(meant)}?`,
    }
  );
}

/** The same word but for its case, a plural, or one slip. */
function isTypoOf(written: string, word: string): boolean {
  const [a, b] = [written.toLowerCase(), word.toLowerCase()];
  const letters = (text: string): string => [...text].sort().join('');
  return a === `${b}es` || distance(a, b) <= 1 || (distance(a, b) === 2 && letters(a) === letters(b));
}
