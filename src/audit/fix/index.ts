// `audit --fix`. Nothing is written here: every trial reads a copy of the working tree.
import { withSummaries } from '../../fix/summary';
import type { Fixed } from '../../fix/upgrade';
import { CheckError } from '../../util/errors';
import type { Outcome } from '../../verdict/verdict';
import { audit } from '../audit';
import type { AuditOptions } from '../job';
import { movePins } from './move-pins';
import { type Fixes, searching, summariesOf, toldOf } from './search';
import { settle } from './settle';
import { contentsOf, openWorkingTree } from './working-tree';

export async function fixRepo(folder: string, options: AuditOptions): Promise<Fixed<Outcome>> {
  if (options.base === undefined && !options.to)
    throw new CheckError('--fix needs --base, to complete a change, or --to, to move pins');
  if (options.shard)
    throw new CheckError('--fix cannot go with --shard, since releases may share files; --only narrows it');
  const tree = await openWorkingTree(folder, options);
  const fixes: Fixes = new Map();
  const trial = await audit(folder, { ...options, revise: searching(tree.open, fixes) });
  if (options.to) return movePins(tree, trial, options);

  const isTrial = [...fixes.values()].some((fix) => 'plan' in fix && fix.plan.accepted.length > 0);
  const files = await settle(tree, fixes, options);
  const results = isTrial
    ? await audit(folder, { ...options, contents: contentsOf(files), revise: toldOf(fixes) })
    : trial;
  return { results: withSummaries(results, summariesOf(fixes)), files };
}
