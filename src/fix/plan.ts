// Which of the proven rewrites of one release can be made where its values are written.
import type { CarriedValues, Rewrite } from '../model/carried-values';
import { type UserValues, mergeValues } from '../model/values';
import { destinationOf, sourcesOf } from '../model/values-edit';
import type { JsonObject } from '../util/json';
import { type FieldPath, differences, startsWithPath } from '../util/path';
import { applyEdits } from '../values/carry/edits';
import { changedFiles, isWritten } from './changed-files';
import type { Holder } from './holders';
import { type Share, addsUp, sharesOf } from './shares';

export interface Accepted extends Rewrite {
  readonly shares: readonly Share[];
}

export interface FixPlan {
  /** As they are before the fix. */
  readonly values: UserValues;
  readonly holders: readonly Holder[];
  readonly carried: CarriedValues;
  readonly accepted: readonly Accepted[];
  readonly declined: readonly (Rewrite & { readonly why: string })[];
}

const BY_INDEX = 'a flag sets one item of a list that is written elsewhere';
const OVERRIDDEN = 'the places that set it override each other, so they would not merge to the proven values';
const RESISTS = 'the way that it is written cannot say the new value';

export function planFix(values: UserValues, holders: readonly Holder[], carried: CarriedValues): FixPlan {
  const shared = carried.rewrites.map((rewrite) => ({ rewrite, shares: sharesOf(rewrite, holders) }));
  const accepted = shared.map(({ rewrite, shares }) => ({ ...rewrite, shares: 'why' in shares ? [] : shares }));
  let plan: FixPlan = { values, holders, carried, accepted, declined: [] };
  for (const [index, { shares }] of shared.entries()) {
    if ('why' in shares) plan = declining(plan, (rewrite) => rewrite === accepted[index], shares.why);
  }
  const unlayered = [...differences(values.merged, values.layers.map((layer) => layer.values).reduce(mergeValues, {}))];
  plan = declining(plan, (rewrite) => touches(rewrite, unlayered), BY_INDEX);

  while (obstacleTo(holders, plan.accepted)) {
    const { accepted: all } = plan;
    const index = all.findIndex((_, last) => obstacleTo(holders, all.slice(0, last + 1)));
    plan = declining(
      plan,
      (rewrite) => rewrite === all[index],
      obstacleTo(holders, all.slice(0, index + 1)) ?? RESISTS,
    );
  }
  return plan;
}

function obstacleTo(holders: readonly Holder[], rewrites: readonly Accepted[]): string | undefined {
  const shares = rewrites.flatMap((rewrite) => rewrite.shares);
  if (!addsUp(holders, rewrites, shares)) return OVERRIDDEN;
  return changedFiles(shares) ? undefined : RESISTS;
}

/** The plan without some rewrites. One that takes a map around their keys, or a key inside, was proven only with them. */
export function declining(plan: FixPlan, isDeclined: (rewrite: Accepted) => boolean, why: string): FixPlan {
  const dropped = plan.accepted.filter(isDeclined);
  if (dropped.length === 0) return plan;
  const rest = {
    ...plan,
    accepted: plan.accepted.filter((rewrite) => !dropped.includes(rewrite)),
    declined: [...plan.declined, ...dropped.map((rewrite) => ({ ...rewrite, why }))],
  };
  const sources = dropped.flatMap(({ edits }) => edits.flatMap(sourcesOf));
  return declining(rest, ({ edits }) => overlap(edits.flatMap(sourcesOf), sources), why);
}

export function touches({ edits }: Rewrite, paths: readonly FieldPath[]): boolean {
  return overlap(
    edits.flatMap((edit) => [...sourcesOf(edit), ...[destinationOf(edit)].filter((path) => path !== undefined)]),
    paths,
  );
}

function overlap(these: readonly FieldPath[], those: readonly FieldPath[]): boolean {
  return these.some((a) => those.some((b) => startsWithPath(a, b) || startsWithPath(b, a)));
}

export function sharesIn({ accepted }: FixPlan): Share[] {
  return accepted.flatMap(({ shares }) => shares);
}

/** The merged values that were proven. */
export function provenValues({ values, accepted }: FixPlan): JsonObject {
  const edits = accepted.flatMap((rewrite) => rewrite.edits);
  return applyEdits(values.merged, edits);
}

/** What the check of the result is told, so that it still reports a key that is commented out. */
export function carriedBy({ carried, accepted }: FixPlan): CarriedValues {
  const made = accepted.filter(({ shares }) => shares.some(isWritten));
  return { ...carried, rewrites: made.map(({ keys, edits }) => ({ keys, edits })) };
}
