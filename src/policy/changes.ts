import { EACH_ITEM, EACH_KEY, formatField } from '../kubernetes/crd/compare/change';
import { type CrdChange, compareDefinitions } from '../kubernetes/crd/compare/definitions';
import { lostPermissions } from '../kubernetes/rbac/lost';
import type { BreakingChange } from '../model/registry';
import { uniqueBy } from '../util/collections';
import { type Location, locate } from '../util/location';
import { changedDefaults } from './chart-defaults';
import { type Api, type ProjectChart, type ProjectContents, type Surface, surfaceKey } from './release';
import { apiVersionOf, describe, surfacesOf, verbSurface } from './surfaces';

/** A change to something that stays, after which what worked may not. */
export interface Break {
  /** Absent for a change that no policy has a name for. */
  readonly kind?: BreakingChange;
  /** The chart's own upgrade is refused, or loses data. Every policy reserves that for a major release. */
  readonly harmsUpgrade?: boolean;
  /** Names it among the release's changes. */
  readonly id: string;
  readonly apiVersion?: string;
  readonly summary: string;
  readonly location?: Location;
}

export interface ProjectChanges {
  /** Only the top of what goes: a field stands for the fields in it. */
  readonly removed: readonly Surface[];
  /** Values keys that go and that no template read. */
  readonly unreadKeys: readonly Surface[];
  readonly added: readonly Surface[];
  readonly breaks: readonly Break[];
  /** A schema allows more, or changes in a small way. */
  readonly relaxed: boolean;
}

const BREAK_KINDS: Partial<Record<CrdChange['kind'], BreakingChange>> = {
  default: 'default-changed',
  required: 'required-added',
  type: 'type-changed',
  validation: 'validation-tightened',
  unknown: 'validation-tightened',
};

export function changesBetween(old: ProjectContents, next: ProjectContents): ProjectChanges {
  const [before, after] = [surfacesOf(old), surfacesOf(next)];
  const apiChanges = next.apis.flatMap((api) => {
    const earlier = old.apis.find(({ definition }) => definition.name === api.definition.name);
    return earlier ? compareDefinitions(earlier.definition, api.definition).map((change) => ({ api, change })) : [];
  });
  const missing = [...before].flatMap(([key, surface]) => (after.has(key) ? [] : [surface]));
  const lostKeys = old.charts.flatMap((chart) =>
    keysLostFrom(
      chart,
      next.charts.find(({ name }) => name === chart.name),
    ),
  );
  const removed = [
    ...missing.filter((surface) => isGone(surface, next)),
    ...apiChanges.flatMap(({ api, change }) =>
      change.kind === 'removed' ? (before.get(fieldKey(api, change)) ?? []) : [],
    ),
    ...lostKeys.flatMap(({ key, wasRead }) => (wasRead ? [key] : [])),
    ...lostVerbs(old, next),
  ];
  return {
    removed: uniqueBy(removed, surfaceKey).filter(({ type }) => type !== 'finalizer'),
    unreadKeys: lostKeys.flatMap(({ key, wasRead }) => (wasRead ? [] : [key])),
    added: [...after].flatMap(([key, surface]) => (before.has(key) ? [] : [surface])),
    breaks: [
      ...apiChanges.flatMap(({ api, change }) => (describesNewField(api, change, before) ? [] : breakOf(api, change))),
      ...removed.filter(({ type }) => type === 'finalizer').map(finalizerBreak),
      ...retypedKeys(old, next),
      ...changedDefaults(old, next),
    ],
    relaxed: apiChanges.length > 0,
  };
}

/** Fields, values keys and verbs have tests of their own. A name in the code may only have moved out of an idiom's sight. */
function isGone({ type, name, owner = '' }: Surface, next: ProjectContents): boolean {
  const { code } = next;
  // A metric stands for its labels.
  if (type === 'metric-label') return surfacesOf(next).has(surfaceKey({ type: 'metric', name: owner }));
  if (type === 'field' || type === 'values-key' || type === 'rbac-verb') return false;
  if (type === 'warning')
    return ![...(code?.literals ?? [])].some((literal) => wordsOf(literal).includes(wordsOf(name)));
  return ['condition', 'reason', 'finalizer'].includes(type) ? !code?.literals.has(name) : true;
}

/** A warning stays itself when only its punctuation changes, or when it grows. */
function wordsOf(text: string): string {
  return text.replace(/\W+/g, ' ').trim();
}

function fieldKey(api: Api, { version = '', field = [] }: CrdChange): string {
  return surfaceKey({
    type: 'field',
    name: formatField(field),
    owner: api.definition.kind,
    apiVersion: apiVersionOf(api, version),
  });
}

/** In an object that takes any key, a new property is stricter than none. To a policy it is an addition. */
function describesNewField(api: Api, change: CrdChange, before: ReadonlyMap<string, Surface>): boolean {
  const { field = [], kind } = change;
  const changed = kind === 'required' ? field.slice(0, -1) : field;
  const owner = changed.slice(0, changed.findLastIndex((step) => step !== EACH_ITEM && step !== EACH_KEY) + 1);
  return owner.length > 0 && !before.has(fieldKey(api, { ...change, field: owner }));
}

function breakOf(api: Api, change: CrdChange): Break[] {
  const { kind, impact, id, summary, version, path } = change;
  if (impact !== 'breaking' || kind === 'removed' || kind === 'unserved') return [];
  const apiVersion = version === undefined ? undefined : apiVersionOf(api, version);
  return [
    {
      kind: id.startsWith('short name') ? 'short-name-removed' : BREAK_KINDS[kind],
      id: `${api.definition.kind}:${id}`,
      apiVersion,
      summary: `In ${[apiVersion, api.definition.kind].filter(Boolean).join(' ')}, ${summary}`,
      location: locate(api.originOf(version), path),
    },
  ];
}

function finalizerBreak(surface: Surface): Break {
  return {
    kind: 'finalizer-renamed',
    id: surfaceKey(surface),
    summary: `${describe(surface)} is renamed or removed`,
    location: surface.locate(),
  };
}

/** A key goes when the templates stop reading it, whether or not values.yaml still lists it. */
function keysLostFrom(old: ProjectChart, next: ProjectChart | undefined): { key: Surface; wasRead: boolean }[] {
  const kept = new Set(next?.keys.map(({ name }) => name));
  const isLost = ({ name }: Surface): boolean => {
    if (!old.reads(name)) return !kept.has(name) && !next?.reads(name);
    if (!next?.reads(name)) return true;
    // A map that is still read may have been read key by key, inside a `with`.
    const word = `.${name.split('.').at(-1)}`;
    return !kept.has(name) && old.templates.includes(word) && !next.templates.includes(word);
  };
  const lost = old.keys.filter(isLost);
  const topmost = lost.filter((key) => !lost.some(({ name }) => key.name.startsWith(`${name}.`)));
  return topmost.map((key) => ({ key, wasRead: old.reads(key.name) }));
}

function lostVerbs(old: ProjectContents, next: ProjectContents): Surface[] {
  if ([...old.charts, ...next.charts].some(({ objects }) => !objects)) return [];
  const [before = [], after = []] = [old, next].map(({ charts }) => charts.flatMap(({ objects = [] }) => objects));
  return lostPermissions(before, after).flatMap(({ role, group, resource, verbs }) =>
    verbs.map((verb) => verbSurface(role, group, resource, verb)),
  );
}

function retypedKeys(old: ProjectContents, next: ProjectContents): Break[] {
  const types = new Map(old.charts.flatMap(({ keys }) => keys).map((key) => [surfaceKey(key), key.valueType]));
  return next.charts
    .flatMap(({ keys }) => keys)
    .flatMap((key): Break[] => {
      const [before, after] = [types.get(surfaceKey(key)), key.valueType];
      // Templates print one scalar like another.
      const isStructural = [before, after].some((type) => type === 'map' || type === 'list');
      if (!before || !after || before === after || !isStructural) return [];
      const summary = `${describe(key)} changes from a ${before} to a ${after}`;
      return [{ kind: 'type-changed', id: surfaceKey(key), summary, location: key.locate() }];
    });
}
