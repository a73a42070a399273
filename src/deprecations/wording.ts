import type { Project, VersionPin } from '../model/catalog';
import type { Entry, SurfaceType } from '../model/registry';
import { counted } from '../model/words';
import { isDefined } from '../util/collections';
import { formatLocation } from '../util/location';
import type { Listed } from './uses/use';
import { minorsBetween } from './versions';

const NOUNS: Record<SurfaceType, string> = {
  api: '',
  field: '',
  label: 'The label',
  annotation: 'The annotation',
  volume: 'The volume type',
  'values-key': 'The values key',
  'rbac-verb': 'The verb',
  condition: 'The condition type',
  reason: 'The reason code',
  metric: 'The metric',
  'metric-label': 'The metric label',
  flag: 'The flag',
  warning: 'The webhook warning',
  finalizer: 'The finalizer',
  'short-name': 'The short name',
};

/** `batch/v1beta1 CronJob`, `spec.runtime`, `The flag --leader-elect`: the start of a sentence. */
export function describeSurface({ surface, name, equals, resources }: Entry, kind?: string): string {
  const spelt = surface === 'warning' ? JSON.stringify(name) : equals === undefined ? name : `${name}: ${equals}`;
  return [NOUNS[surface], spelt, surface === 'api' && kind, resources && `on ${resources.join(', ')}`]
    .filter(Boolean)
    .join(' ');
}

export function describeReplacement({ replacement, replacementKind }: Entry): string | undefined {
  return replacement && [replacement, replacementKind].filter(isDefined).join(' ');
}

/** `Flux 2.6.4 (clusters/flux.yaml:12)`, or the name of a component. */
export function describePin(project: Project, { name, version, location, orLater }: VersionPin): string {
  const spelt = orLater ? `${version} or later` : version;
  return `${name === project.name ? project.title : name} ${spelt}${location ? ` (${formatLocation(location)})` : ''}`;
}

const DAY = 24 * 60 * 60 * 1000;

/** When a surface that is still there goes, and how long that leaves. */
export function describeTimeLeft({ project, entry }: Listed, inUse: VersionPin | undefined, today: string): string {
  const { removedIn, removedOn, earliestRemoval = {} } = entry;
  const version = removedIn ?? earliestRemoval.version;
  const date = removedIn ? removedOn : earliestRemoval.date;
  const minors = inUse && !inUse.orLater && version ? minorsBetween(inUse.version, version) : undefined;
  const days = date ? Math.ceil((Date.parse(date) - Date.parse(today)) / DAY) : 0;

  const left = [minors && minors > 0 && counted(minors, 'minor release'), days > 0 && counted(days, 'day')].filter(
    Boolean,
  );
  const gates = [earliestRemoval.apiVersion, version, date].filter(isDefined);
  if (gates.length === 0) return 'No removal is planned yet';
  const when = removedIn ? `It is removed in ${removedIn}` : `It stays at least until ${gates.join(' and ')}`;
  if (left.length === 0 && !removedIn && (minors !== undefined || !version) && !earliestRemoval.apiVersion) {
    return `It was promised until ${gates.join(' and ')}, so any release may now remove it`;
  }
  const isClose = minors !== undefined && minors <= (project.policy?.closeToRemoval ?? -Infinity);
  return [when, left.length > 0 && `, ${left.join(' and ')} from now`, isClose && ': removal is close']
    .filter(Boolean)
    .join('');
}
