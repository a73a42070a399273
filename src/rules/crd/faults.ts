import { MAY_BE_PLACEHOLDER, restsOnPlaceholder } from '../../analysis/placeholders';
import { type Write, admit } from '../../kubernetes/crd/admit';
import { definitionOf, servedVersion } from '../../kubernetes/crd/definition';
import type { Violation } from '../../kubernetes/crd/violation';
import type { NotChecked } from '../../model/finding';
import { type Resource, describeResource } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { groupBy } from '../../util/collections';
import { type FieldPath, formatPath } from '../../util/path';

/** Something in an object that a CRD does not take: a violation, or a field that it does not list or does not store. */
export interface Fault extends Omit<Violation, 'kind'> {
  readonly kind: Violation['kind'] | 'unlisted' | 'unstored';
}

export type WriteOptions = Pick<Write, 'kubeVersion' | 'stored' | 'serverSide'>;

/** What is wrong with writing the object under the CRD. Nothing when its version is not served, which other rules report. */
export function faultsOf(object: Resource, crd: Resource, options: WriteOptions): Fault[] {
  const definition = definitionOf(crd);
  const version = servedVersion(definition, object.apiVersion);
  if (!version) return [];
  const { unknownFields, unstoredFields, violations } = admit({ ...options, definition, version, body: object.body });
  return [
    ...unknownFields.map((path): Fault => ({ kind: 'unlisted', path, problem: 'is not in the schema' })),
    ...unstoredFields.map((path): Fault => ({
      kind: 'unstored',
      path,
      problem: 'is not in the schema of the storage version',
    })),
    ...violations,
  ];
}

/** A CRD may well take the real value where it refuses a placeholder, so that fault is left open. */
export function allowingForPlaceholders(
  upgrade: Upgrade,
  faults: readonly Fault[],
  object: Resource,
  old?: Resource,
): Fault[] {
  return faults.map((fault) =>
    isRefusal(fault) && restsOnPlaceholder(upgrade, fault.path, object, old)
      ? { ...fault, kind: 'unknown', problem: `${fault.problem}, though ${MAY_BE_PLACEHOLDER}` }
      : fault,
  );
}

export function isLoss({ kind }: Fault): boolean {
  return kind === 'unlisted' || kind === 'unstored';
}

export function isRefusal(fault: Fault): boolean {
  return !isLoss(fault) && fault.kind !== 'unknown';
}

/** The faults that are not among the `known` ones. A field that broke a limit before is no worse for breaking another. */
export function faultsBeyond(known: readonly Fault[], faults: readonly Fault[]): Fault[] {
  const keyOf = ({ kind, path, problem }: Fault): string =>
    JSON.stringify([kind, path, kind === 'value' ? '' : problem]);
  const keys = new Set(known.map(keyOf));
  return faults.filter((fault) => !keys.has(keyOf(fault)));
}

/** One entry a field, as a finding is identified by its path: "spec.size must be at most 5". */
export function byField(faults: readonly Fault[]): { path: FieldPath; text: string; faults: Fault[] }[] {
  return [...groupBy(faults, ({ path }) => formatPath(path))].map(([name, group]) => ({
    path: group[0].path,
    text: `${name || 'the object'} ${[...new Set(group.map(({ problem }) => problem))].join(', and ')}`,
    faults: group,
  }));
}

export function undecided(object: Resource, faults: readonly Fault[]): NotChecked[] {
  return byField(faults.filter(({ kind }) => kind === 'unknown')).map(({ text }) => ({
    what: `the validity of ${describeResource(object)}`,
    why: text,
    limit: 'undecidable',
  }));
}
