import { type Json, isObject, objectsIn, stringsIn } from '../../../util/json';
import { INT_OR_STRING, type Schema, propertyOf } from '../schema';
import { LOOSER, type KeywordImpact, tighter } from './keywords';

/** Whether every value that fits `narrow` certainly fits `wide`. */
export type Implies = (narrow: Schema, wide: Schema) => boolean;

type Comparison = (before: Schema, after: Schema, implies: Implies) => KeywordImpact;

/** The keywords that combine schemas. A change that cannot be shown to loosen counts as tightening. */
export const JUNCTORS = new Map<string, Comparison>([
  ['allOf', bothWays(keepsAllOf, 'must now fit stricter schemas under allOf')],
  ['anyOf', bothWays(keepsAnyOf, 'has fewer or stricter alternatives under anyOf')],
  ['oneOf', bothWays(keepsOneOf, 'has other alternatives under oneOf, of which it must fit exactly one')],
  ['not', bothWays(keepsNot, 'rules out more under not')],
]);

function bothWays(keeps: (before: Schema, after: Schema, implies: Implies) => boolean, what: string): Comparison {
  return (before, after, implies) => {
    if (!keeps(before, after, implies)) return tighter(what);
    return keeps(after, before, implies) ? undefined : LOOSER;
  };
}

function keepsAllOf(before: Schema, after: Schema, implies: Implies): boolean {
  const known = [...objectsIn(before.allOf), { ...before, allOf: undefined, default: undefined }];
  return objectsIn(after.allOf).every((branch) => known.some((old) => implies(old, branch)));
}

function keepsAnyOf(before: Schema, after: Schema, implies: Implies): boolean {
  const branches = objectsIn(after.anyOf);
  // Generators spell out under anyOf what int-or-string says already.
  if (branches.length === 0 || (after[INT_OR_STRING] === true && branches.every(isBareType))) return true;
  const old = objectsIn(before.anyOf).length > 0 ? objectsIn(before.anyOf) : [{ ...before, default: undefined }];
  return old.every((narrow) => branches.some((branch) => implies(narrow, branch)));
}

function isBareType(branch: Schema): boolean {
  return Object.keys(branch).join() === 'type';
}

/** A looser or an added alternative can make a value fit two. One that needs a new field cannot. */
function keepsOneOf(before: Schema, after: Schema, implies: Implies): boolean {
  const [old, branches] = [objectsIn(before.oneOf), objectsIn(after.oneOf)];
  if (branches.length === 0) return true;
  const needsNewField = (branch: Schema): boolean =>
    stringsIn(branch.required).some((name) => propertyOf(after, name) && !propertyOf(before, name));
  const reachable = branches.filter((branch) => !needsNewField(branch));
  const same = (a: Schema, b: Schema): boolean => implies(a, b) && implies(b, a);
  return old.length > 0 && old.length === reachable.length && old.every((a) => reachable.some((b) => same(a, b)));
}

function keepsNot({ not: old }: { not?: Json }, { not: now }: { not?: Json }, implies: Implies): boolean {
  return !isObject(now) || (isObject(old) && implies(now, old));
}
