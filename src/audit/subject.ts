// What an audit is of: its mode, and the commits that it reads.
import type { NotChecked } from '../model/finding';
import { type AuditSubject, shortCommit } from '../model/report';
import { repositoryOf } from '../sources/files';
import { findCommit } from '../sources/git';
import { type MergeBase, mergeBaseWith } from '../sources/git-history';
import type { AuditOptions } from './job';

const NO_MERGE_BASE: Record<NonNullable<MergeBase['unknown']>, string> = {
  shallow: 'this clone is too shallow to hold it ("git fetch --unshallow" brings it)',
  unrelated: 'the two have no commit in common',
};

export function modeOf({ list, base, to }: AuditOptions): string {
  return list ? '--list' : base !== undefined ? '--base' : to ? `--to ${to}` : 'scan';
}

export async function subjectOf(
  checkout: string,
  options: AuditOptions,
): Promise<{ subject: AuditSubject; notChecked: NotChecked[] }> {
  const { base: ref } = options;
  const own = { mode: modeOf(options), commit: repositoryOf(checkout) && (await findCommit(checkout, 'HEAD')) };
  if (ref === undefined) return { subject: own, notChecked: [] };
  const { commit, unknown } = await mergeBaseWith(checkout, ref);
  const subject = { ...own, base: { ref, commit } };
  if (!unknown) return { subject, notChecked: [] };
  const instead = `The comparison is with ${shortCommit(commit)} itself, so commits that only it has read as reverted`;
  const gap = { what: `the merge base with ${ref}`, why: `${NO_MERGE_BASE[unknown]}. ${instead}` };
  return { subject, notChecked: [{ ...gap, limit: 'not-given' }] };
}
