import type { Chart } from '../../../model/chart';
import { type Resource, describeResource } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { locateValue } from '../../../model/values';
import type { Setting } from '../../../model/values-evidence';
import { memoize } from '../../../util/memoize';
import { type FieldPath, formatPath, scalarsOf, startsWithPath, valueAt } from '../../../util/path';
import { mentionsOf } from '../../../values/mentions';
import { nameOf, settingsOf } from '../../../values/settings';
import type { Rule } from '../../rule';
import { changedObjects, placeOf, textsOf } from './texts';

/** The fields for which Kubernetes takes something other than false or 0 when they are left out. */
const DEFAULTS_TO_MORE = new Set([
  'activeDeadlineSeconds',
  'allocateLoadBalancerNodePorts',
  'allowPrivilegeEscalation',
  'automountServiceAccountToken',
  'backoffLimit',
  'enableServiceLinks',
  'failedJobsHistoryLimit',
  'hostUsers',
  'maxSurge',
  'maxUnavailable',
  'minReplicas',
  'parallelism',
  'replicas',
  'revisionHistoryLimit',
  'successfulJobsHistoryLimit',
  'terminationGracePeriodSeconds',
  'ttlSecondsAfterFinished',
]);

/** Each of these takes false and 0 for "not set". */
const FALLS_BACK = /\b(?:default|coalesce|or|merge)\b/;
const LEAVES_OUT = /^\{\{-?\s*(?:if|with)\b/;
const SWITCH = /^enabled?$/i;
const FALSE_OR_ZERO = /(?<![\w.])(?:false|0)(?![\w.])/g;

/** A place that held false or 0 in the old render, and no longer does. */
interface Loss {
  readonly resource: Resource;
  /** For people. */
  readonly place: string;
  /** The field, variable, flag or key whose value it is. */
  readonly name: string;
  readonly before: string;
  /** Absent when the field is left out. */
  readonly after?: string;
}

export const falseOrZeroLost: Rule = {
  id: 'values-false-or-zero-lost',
  surface: 'values',
  effect: 'regression',
  title: 'Your false or 0 is taken for "not set"',
  explanation:
    "To a template's default, if and with, false and 0 are the same as nothing. The old render shows your value, and " +
    'the new one shows a default in that place, or leaves out a field for which Kubernetes has one.',
  example: 'The template gains "| default 1", and your replicas: 0 starts a pod.',
  remedy: 'Try the value in quotes, which a template takes as set, or stay on the old chart until this is mended.',
  *check(upgrade) {
    const { old, new: next, evidence } = upgrade;
    if (!old.chart || !next.chart) return;
    const isIgnored = (path: FieldPath): boolean =>
      evidence.values?.inert.some((key) => startsWithPath(path, key.path)) ?? false;
    const keys = settingsOf(next.values.merged).filter(
      ({ path, value }) =>
        (value === false || value === 0) && valueAt(old.values.merged, path) === value && !isIgnored(path),
    );
    for (const key of keys) {
      const [before, after] = [old.chart, next.chart];
      const loss = lossesOf(upgrade).find(
        (one) =>
          one.before === JSON.stringify(key.value) &&
          (isCause(before, after, key, one) || isCauseInScope(before, after, key, one)),
      );
      if (!loss) continue;
      const outcome =
        loss.after === undefined ? "is left out, so Kubernetes' default applies" : "gets the chart's default";
      yield {
        path: key.path,
        location: locateValue(next.values, key.path),
        message: `The new chart takes your ${loss.before} in ${formatPath(key.path)} for "not set": ${loss.place} of ${describeResource(loss.resource)} ${outcome}.`,
        fix: `Try ${nameOf(key.path)}: "${loss.before}" in quotes, and check again.`,
      };
    }
  },
};

/** Whether a new action on the key drops such a value, and prints either this default or at a place of the key's name. */
function isCause(old: Chart, next: Chart, { path }: Setting, { resource, name, after }: Loss): boolean {
  const known = new Set(
    mentionsOf(old)
      .actionsOn(path)
      .map(({ file, text }) => file + text),
  );
  const isAlike = (a: string, b: string): boolean => stemOf(a).includes(stemOf(b)) || stemOf(b).includes(stemOf(a));
  const isNamedAfter =
    name.length > 2 &&
    [nameOf(path), ...(SWITCH.test(nameOf(path)) ? path.slice(-2, -1) : [])].some((step) =>
      isAlike(String(step), name),
    );
  return mentionsOf(next)
    .actionsOn(path)
    .some(({ file, text }) => {
      if (known.has(file + text) || !mayRender(file, resource)) return false;
      // Many switches are called `enabled`, and a test of one says nothing about the others.
      if (LEAVES_OUT.test(text)) return isNamedAfter && !SWITCH.test(name);
      return after !== undefined && FALLS_BACK.test(text) && (isNamedAfter || wordsOf(text).includes(after));
    });
}

/** Inside a `with` only the key's last step shows, so the action must also hold the very default that is printed. */
function isCauseInScope(old: Chart, next: Chart, { path }: Setting, { resource, after }: Loss): boolean {
  const known = mentionsOf(old).actionsOnField(nameOf(path));
  return mentionsOf(next)
    .actionsOnField(nameOf(path))
    .filter(({ file, text }) => mayRender(file, resource) && !known.some((one) => one.text === text))
    .some(({ text }) => after !== undefined && FALLS_BACK.test(text) && wordsOf(text).includes(after));
}

/** The object's own template, or a file of helpers. */
function mayRender(file: string, { origin }: Resource): boolean {
  return file === origin?.file || /(?:^|\/)_[^/]*$/.test(file);
}

function wordsOf(action: string): string[] {
  return action.split(/[\s"()|}]+/);
}

function stemOf(name: string): string {
  return name.toLowerCase().replace(/[^a-z\d]|s$/g, '');
}

const lossesOf = memoize((upgrade: Upgrade): Loss[] =>
  changedObjects(upgrade).flatMap(({ old, new: next }) =>
    old ? [...lostFields(old, next), ...lostInTexts(old, next)] : [],
  ),
);

function* lostFields(old: Resource, resource: Resource): Generator<Loss> {
  for (const [path, value] of scalarsOf(old.body)) {
    const [name, later] = [nameOf(path), valueAt(resource.body, path)];
    if ((value !== false && value !== 0) || typeof later === 'object' || String(later) === String(value)) continue;
    if (later !== undefined || DEFAULTS_TO_MORE.has(name)) {
      yield { resource, place: placeOf(old, path), name, before: String(value), after: later?.toString() };
    }
  }
}

/** In a variable, an argument or a line of a file: what stands before the value stays, and the value does not. */
function* lostInTexts(old: Resource, resource: Resource): Generator<Loss> {
  const linesAt = (object: Resource, place: string): string[] =>
    textsOf(object).flatMap((one) => (one.place === place ? one.text.split('\n') : []));
  const kept = new Set(textsOf(resource).map(({ place, text }) => `${place}\n${text}`));
  for (const { place, text } of textsOf(old)) {
    if (text.search(FALSE_OR_ZERO) < 0 || kept.has(`${place}\n${text}`)) continue;
    const [had, has] = [new Set(linesAt(old, place)), new Set(linesAt(resource, place))];
    const arrived = [...has].filter((line) => !had.has(line));
    for (const line of text.split('\n').filter((one) => !has.has(one))) {
      for (const { 0: before, index } of line.matchAll(FALSE_OR_ZERO)) {
        const lead = line.slice(0, index);
        const after = arrived
          .find((one) => one.startsWith(lead))
          ?.slice(index)
          .match(/^[\w.]+/)?.[0];
        if (after === undefined || after === before) continue;
        const name = /([\w.-]+)\W*$/.exec(lead || place)?.[1] ?? '';
        yield { resource, place, name, before, after };
      }
    }
  }
}
