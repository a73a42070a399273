import type { Assessment, JudgedUse } from '../../analysis/registry/assessment';
import { rewriteOf } from '../../deprecations/rewrite';
import { afterRemovalOf, statusOf, tooOldFor, versionsOf } from '../../deprecations/status';
import type { Listed } from '../../deprecations/uses/use';
import { describePin, describeReplacement, describeSurface, describeTimeLeft } from '../../deprecations/wording';
import { type Resource, keyOf } from '../../model/resource';
import { brokenAlready, counted, shellCommand } from '../../model/words';
import { groupBy, isDefined, uniqueBy } from '../../util/collections';
import { formatPath } from '../../util/path';
import type { Detection } from '../rule';

/** Each use by itself, but for a project that asks for one finding a file on an API. */
export function byFinding<Item extends Listed & { resource?: Resource }>(uses: readonly Item[]): [Item, ...Item[]][] {
  const groups = groupBy(uses, (use) => {
    const file = use.entry.surface === 'api' && use.project.policy?.oneFindingPerFile && use.resource?.origin?.file;
    return file ? `${use.entry.name} ${file}` : use;
  });
  return [...groups.values()];
}

/** `halos.dev/v1alpha1 Ring`, or `halos.dev/v1alpha1, in 3 documents of this file,`. */
export function describeApi(apiVersion: string, uses: readonly { resource?: Resource }[]): string {
  return uses.length > 1
    ? `${apiVersion}, in ${counted(uses.length, 'document')} of this file,`
    : `${apiVersion} ${uses[0]?.resource?.kind}`;
}

export function detectionsOf(uses: readonly JudgedUse[], assessment: Assessment): Detection[] {
  const detections = byFinding(uses).map((group): Detection => {
    const [use] = group;
    const { project, entry, effect, resource, path } = use;
    const subject = entry.surface === 'api' ? describeApi(entry.name, group) : describeSurface(entry);
    const [version, date] = entry.removedIn
      ? [entry.removedIn, entry.removedOn]
      : [entry.earliestRemoval?.version ?? entry.earliestRemoval?.apiVersion, entry.earliestRemoval?.date];
    return {
      effect,
      resource,
      path,
      location: use.locate(),
      message: messageOf(subject, use, assessment),
      fix: fixOf(use, assessment),
      removal: { project: project.name, version, date },
    };
  });
  return distinct(detections);
}

/** A name that one script or object spells on several lines is numbered, so that each has its own fingerprint. */
function distinct(detections: readonly Detection[]): Detection[] {
  const nameOf = ({ path = '' }: Detection): string => (typeof path === 'string' ? path : formatPath(path));
  const places = groupBy(
    detections,
    (found) => `${found.resource ? keyOf(found.resource) : found.location?.file} ${nameOf(found)}`,
  );
  return [...places.values()].flatMap((group) =>
    uniqueBy(group, ({ location, message }) => `${location?.file}:${location?.line} ${message}`).map((found, index) =>
      index > 0 && typeof found.path === 'string' ? { ...found, path: `${found.path} (${index + 1})` } : found,
    ),
  );
}

const CONSEQUENCES = {
  rejected: 'refuses it',
  ignored: 'ignores it without a word',
  fails: 'fails on it at run time',
  works: 'hands it on to its successor',
};

/** For a surface that others read, the harm is that it is no longer there. */
const READ_BY_USERS = new Set(['condition', 'reason', 'metric', 'metric-label', 'warning', 'short-name', 'rbac-verb']);

function messageOf(subject: string, use: JudgedUse, { today, running }: Assessment): string {
  const { project, entry, versions, status, strict, seenIn } = use;
  const [lowest, highest] = [versions[0], versions.at(-1)];
  const replacement = describeReplacement(entry);
  const successor = replacement ? `; use ${replacement}` : '';
  const seen = seenIn && `Seen in ${seenIn}`;
  if (status === 'removed' && lowest) {
    const consequence = READ_BY_USERS.has(entry.surface) ? 'no longer has it' : CONSEQUENCES[afterRemovalOf(entry)];
    const [inUse] = running && use.effect !== 'deprecated' ? versionsOf(project, running) : [];
    return sentences(
      `${subject} was removed in ${entry.removedIn}, so ${describePin(project, lowest)} ${consequence}${successor}`,
      inUse && statusOf(entry, [inUse]) === 'removed' ? brokenAlready(inUse.version) : undefined,
      seen,
    );
  }
  const since = entry.deprecatedIn
    ? `${status === 'upcoming' ? 'from' : 'since'} ${project.title} ${entry.deprecatedIn}`
    : `in ${project.title}`;
  const inUse = highest
    ? `you have ${describePin(project, highest)}`
    : `--target ${project.name}=VERSION says which you have`;
  const dependsOnVersion = entry.removedIn !== undefined || (status === 'upcoming' && highest !== undefined);
  return sentences(
    `${subject} is deprecated ${since}${successor}`,
    `${describeTimeLeft(use, highest, today)}${dependsOnVersion ? `; ${inUse}` : ''}`,
    strict ? `${project.policy?.strictVariable} is true, so it is refused already` : undefined,
    seen,
  );
}

function sentences(...parts: (string | undefined)[]): string {
  return parts.flatMap((part) => (part ? [`${part}.`] : [])).join(' ');
}

function fixOf(use: JudgedUse, { paths, flags = [] }: Assessment): string | undefined {
  const { project, entry, versions } = use;
  const rewrite = rewriteOf(use);
  const tooOld = tooOldFor(entry, versions);
  const wait =
    tooOld &&
    `Upgrade ${describePin(project, tooOld)} to ${entry.replacementSince} first: it cannot read ${entry.replacement}.`;
  if ('obstacle' in rewrite || rewrite.spot.origin.file === '<stdin>') {
    const change = entry.replacement ? `Change it to ${describeReplacement(entry)}.` : undefined;
    return [wait, entry.advice ?? change].filter(isDefined).join(' ') || undefined;
  }
  const places = (paths ?? [rewrite.spot.origin.file]).map((path) => (path.startsWith('-') ? `./${path}` : path));
  const lead = [wait, entry.advice, 'This rewrites it:'].filter(isDefined).join(' ');
  return `${lead}\n${shellCommand('hermes-check', 'migrate', ...places, ...flags)}`;
}
