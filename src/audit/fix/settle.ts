// Reads the repo again with the fixes in place, and gives up those that do not come out as proven.
import { checkUpgrade } from '../../check/upgrade';
import { type ChangedFile, changedFiles } from '../../fix/changed-files';
import { holdersOf } from '../../fix/holders';
import { type Accepted, declining, sharesIn, touches } from '../../fix/plan';
import { type Deployable, fileOf, targetName } from '../../gitops/deployable';
import type { ChartSide } from '../../model/request';
import { resolveValues } from '../../sources/helm/user-values';
import { mapParallel } from '../../sources/parallel';
import { isDefined } from '../../util/collections';
import { CheckError, badInputOnly } from '../../util/errors';
import { type FieldPath, differences } from '../../util/path';
import { renderSettings } from '../compare';
import { inputsDiffer } from '../inputs';
import type { AuditOptions } from '../job';
import { pairDeployables } from '../pairs';
import { type Fixes, type ReleaseFix, withProvenValues } from './search';
import type { WorkingTree } from './working-tree';

/** A release that would not render as it should. */
interface Upset {
  readonly why: string;
  /** Tests for the rewrites to blame, the narrowest first. */
  readonly suspects: readonly ((rewrite: Accepted) => boolean)[];
}

/**
 * The files to write. `fixes` loses the rewrites that upset a release. `pins` are files that change already, and in
 * which every line keeps its number.
 */
export async function settle(
  tree: WorkingTree,
  fixes: Fixes,
  options: AuditOptions,
  pins: readonly ChangedFile[] = [],
): Promise<ChangedFile[]> {
  let before: Deployable[] | undefined;
  for (;;) {
    const shares = releasesIn(fixes).flatMap(([, { plan }]) => sharesIn(plan));
    if (shares.length === 0) return [...pins];
    const files = changedFiles(shares, pins);
    before ??= await tree.deployablesWith(pins);
    const pairs = files ? pairDeployables(before, await tree.deployablesWith(files)) : [];
    const found = await mapParallel(
      pairs,
      async ({ old, new: next }) => old && upsetOf(old, next, tree, fixes, options),
      options.jobs,
    );
    const [upset] = files
      ? found.filter(isDefined)
      : [{ why: 'releases that share its file need different changes', suspects: [] }];
    if (!upset) return files ?? [];
    giveUp(fixes, upset);
  }
}

function releasesIn(fixes: Fixes): [string, ReleaseFix][] {
  return [...fixes].filter((entry): entry is [string, ReleaseFix] => 'plan' in entry[1]);
}

function giveUp(fixes: Fixes, { why, suspects }: Upset): void {
  const rewrites = releasesIn(fixes).flatMap(([, { plan }]) => plan.accepted);
  const isToBlame = suspects.find((test) => rewrites.some(test)) ?? ((): boolean => true);
  for (const [name, fix] of releasesIn(fixes)) fixes.set(name, { ...fix, plan: declining(fix.plan, isToBlame, why) });
}

async function upsetOf(
  old: Deployable,
  next: Deployable | undefined,
  tree: WorkingTree,
  fixes: Fixes,
  options: AuditOptions,
): Promise<Upset | undefined> {
  const own = releasesIn(fixes).find(
    ([, { deployable, plan }]) => plan.accepted.length > 0 && isSameRelease(deployable, old),
  )?.[1];
  if (old.content.failure ?? (next && !own && !(await inputsDiffer(old, next)))) return undefined;
  const shared = `${targetName(old)} shares the file, and would no longer render the same`;
  const [was, is] = await Promise.all([
    old.content.side().catch(badInputOnly),
    next?.content.side().catch(badInputOnly),
  ]);
  if (was instanceof CheckError)
    return { why: `${targetName(old)} may share the file, and cannot be rendered`, suspects: [inFilesOf(old)] };
  // What applies a HelmRelease or its ConfigMap changes with it.
  if (was.kind !== 'chart')
    return is && !(is instanceof CheckError) ? undefined : { why: shared, suspects: [inFilesOf(old)] };

  const wanted = own ? withProvenValues(was, own.plan) : was;
  let paths: FieldPath[] = [];
  if (is && !(is instanceof CheckError) && is.kind === 'chart') {
    const [a, b] = await Promise.all([resolveValues(wanted.values), resolveValues(is.values)]);
    paths = [...differences(a.merged, b.merged)];
    if ((own && paths.length === 0) || (await rendersAlike(wanted, is, old, options))) return undefined;
  }
  const parts = (await holdersOf(was.values ?? [], tree.open)).flatMap((holder) =>
    'part' in holder ? holder.part : [],
  );
  const reaches = ({ shares }: Accepted): boolean =>
    shares.some(({ holder }) => 'part' in holder && parts.includes(holder.part));
  const isOwn = own?.plan.accepted.some((rewrite) => touches(rewrite, paths));
  return {
    why: isOwn ? 'with its variables and patches, the rewritten file would not give the proven value' : shared,
    suspects: [(rewrite) => reaches(rewrite) && touches(rewrite, paths), reaches, inFilesOf(old)],
  };
}

/** Names depend on which folder is audited, and on what else is there. */
function isSameRelease(a: Deployable, b: Deployable): boolean {
  const wayTo = (deployable: Deployable | undefined): string =>
    deployable ? `${wayTo(deployable.parent)} ${deployable.identity} ${fileOf(deployable)}` : '';
  return (
    wayTo(a).endsWith(wayTo(b)) ||
    wayTo(b).endsWith(wayTo(a)) ||
    (targetName(a) === targetName(b) && fileOf(a) === fileOf(b))
  );
}

function inFilesOf(deployable: Deployable): (rewrite: Accepted) => boolean {
  const names = [fileOf(deployable), ...(deployable.content.files ?? []), ...(deployable.parent?.content.files ?? [])];
  return ({ shares }) => shares.some(({ holder }) => 'file' in holder && names.includes(holder.file.name));
}

async function rendersAlike(
  old: ChartSide,
  next: ChartSide,
  deployable: Deployable,
  options: AuditOptions,
): Promise<boolean> {
  const request = { ...renderSettings(deployable, options), target: targetName(deployable), old, new: next };
  const results = await checkUpgrade(request).catch(badInputOnly);
  const objects = results instanceof CheckError ? undefined : results.targets[0]?.objects;
  return objects !== undefined && objects.added + objects.changed + objects.removed === 0;
}
