import type { Query } from '../../kubernetes/promql';
import type { Inventory } from '../inventory';
import { fitsWildcard } from '../patterns';
import { type HealthCheck, healthChecksOf } from './health-checks';
import { carries, queryUses } from './queries';
import { type Line, hasWord, kubectlTypesIn, scriptsOf, useInLine } from './scripts';
import { type Listed, type Use, coversKind } from './use';

// Names such as Ready and Failed belong to many kinds, so each use must show that it is about the entry's.

/** Condition types and reason codes, in health checks, kubectl commands and PromQL. */
export function conditionUses(inventory: Inventory, listed: readonly Listed[]): Use[] {
  return listed.flatMap((item) => {
    const checked = healthChecksOf(inventory)
      .filter((check) => judges(check, item))
      .flatMap(({ lines }) => lines.filter(({ text }) => compares(text, item)));
    const files = inventory.resources.flatMap(
      (resource) => (coversKind(item, resource) && resource.origin?.file) || [],
    );
    const isAboutIt = (line: string): boolean => namesKind(line, item) || namesFile(line, files);
    const scripted = scriptsOf(inventory).flatMap((script) => linesThatRead(script, item, isAboutIt));
    return [
      ...[...checked, ...scripted].map((line) => useInLine(item, line)),
      ...queryUses(inventory, item, (query) => selects(query, item)),
    ];
  });
}

function kindsOf({ project, entry }: Listed): readonly string[] {
  return entry.kinds ?? Object.keys(project.recognise.shortNames ?? {});
}

function groupsOf({ project, entry }: Listed): readonly string[] | undefined {
  return entry.group === undefined ? project.recognise.groups : [entry.group];
}

function judges({ group, kind }: HealthCheck, item: Listed): boolean {
  const fits = (names: readonly string[] | undefined, pattern: string): boolean =>
    names?.some((name) => fitsWildcard(name, pattern)) ?? true;
  return group !== '*' && fits(groupsOf(item), group) && fits(item.entry.kinds, kind);
}

const COMPARISON =
  /\b(type|reason)["'\]]*\s*(?:[=!~]=|in)\s*(\[[^\]]*\]|\\?["'][^"']*["'])|(["'][^"']*["'])\s*[=!~]=\s*[\w.]*\b(type|reason)\b/g;

/** `c.type == "Ready"`, either way round, or `e.reason in ['A', 'B']`. */
function compares(code: string, { entry }: Listed): boolean {
  const wanted = entry.surface === 'reason' ? 'reason' : 'type';
  return Array.from(code.matchAll(COMPARISON)).some(
    ([, field, right, left, fieldAfter]) =>
      (field ?? fieldAfter) === wanted && hasWord(right ?? left ?? '', entry.name),
  );
}

function namesKind(line: string, item: Listed): boolean {
  const shortNames = new Map(Object.entries(item.project.recognise.shortNames ?? {}));
  const spellings = kindsOf(item).flatMap((kind) => {
    const singular = kind.toLowerCase();
    return [singular, `${singular}s`, `${singular}es`, singular.replace(/y$/, 'ies'), ...(shortNames.get(kind) ?? [])];
  });
  return kubectlTypesIn(line).some((type) => {
    const [name = '', ...rest] = type.split('.');
    const inGroup = groupsOf(item)?.some((group) => rest.join('.').endsWith(group));
    return spellings.includes(name) ? rest.length === 0 || inGroup !== false : !item.entry.kinds && inGroup === true;
  });
}

/** `kubectl wait -f FILE`. Where the script runs is unknown, so the end of the path has to do. */
function namesFile(line: string, files: readonly string[]): boolean {
  const named = /\bkubectl\b.* (?:-f|--filename)[= ]+["']?(?:\.+\/)*([^\s"']+)/.exec(line)?.[1];
  return named !== undefined && files.some((file) => `/${file}`.endsWith(`/${named}`));
}

function linesThatRead(script: readonly Line[], item: Listed, isAboutIt: (line: string) => boolean): Line[] {
  const { name, surface } = item.entry;
  const commands = script.filter(({ text }) => isAboutIt(text));
  if (surface === 'condition') {
    const waitsFor = (text: string): boolean =>
      hasWord(text.toLowerCase().replace(/["']/g, ''), `condition=${name.toLowerCase()}`);
    return commands.filter(({ text }) => waitsFor(text) || compares(text, item));
  }
  // A reason is often read into a variable, and compared some lines on.
  const reading = commands.filter(({ text }) => text.includes('reason'));
  const later =
    reading.length > 0
      ? script.filter(({ text }) => kubectlTypesIn(text).length === 0 && /=|grep|^\s*["'\w|]+\)/.test(text))
      : [];
  return [...reading, ...later].filter(({ text }) => hasWord(text, name));
}

function selects({ selectors }: Query, item: Listed): boolean {
  const labels = item.entry.surface === 'reason' ? ['reason'] : ['type', 'condition'];
  const owners = [
    ...kindsOf(item).map((kind) => kind.toLowerCase()),
    ...(item.entry.kinds ? [] : (groupsOf(item) ?? [])),
  ];
  return selectors.some(({ metrics, matchers }) => {
    const names = [...metrics, ...matchers.map(({ value }) => value)].join(' ').replaceAll('_', '').toLowerCase();
    const isAboutIt = carries(item, metrics) || owners.some((owner) => owner !== '' && names.includes(owner));
    return isAboutIt && matchers.some(({ label, value }) => labels.includes(label) && hasWord(value, item.entry.name));
  });
}
