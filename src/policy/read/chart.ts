import { posix } from 'node:path';
import type { Chart } from '../../model/chart';
import { type JsonObject, asString, isObject, objectsIn } from '../../util/json';
import { locate } from '../../util/location';
import { valueAt } from '../../util/path';
import { chartFileText, defaultsOf } from '../../yaml/chart-values';
import { originOf } from '../../yaml/positions';
import type { ProjectChart, ValuesKey } from '../release';

const COMMENT = /\{\{-? *\/\*[^]*?\*\/ *-?\}\}/g;
const YAML_COMMENT = /^ *#.*/gm;

/** `folder` is the chart's place in the project. */
export function readChart(
  chart: Chart,
  folder: string,
  rendering: Pick<ProjectChart, 'objects' | 'failure'>,
): ProjectChart {
  const textOf = (path: string): string => chartFileText(chart, path) ?? '';
  const paths = [...chart.files.keys()].filter((path) => path.startsWith('templates/'));
  const templates = paths.flatMap((path) => (isNotes(path) ? [] : textOf(path))).join('\n');
  const defaults = defaultsOf(chart);
  const origin = originOf(textOf('values.yaml'), posix.join(folder, 'values.yaml'));
  const referenced = referencesIn(templates);
  const passedOn = new Set(['global', 'tags', ...subchartKeysOf(chart)]);

  const reads = (key: string): boolean => passedOn.has(key.split('.')[0] ?? '') || reaches(referenced, key);

  const keys = [...new Set([...keysIn(defaults), ...referenced])].map((name): ValuesKey => {
    const value = valueAt(defaults, name);
    return {
      type: 'values-key',
      name,
      owner: chart.name,
      valueType: value == null ? undefined : Array.isArray(value) ? 'list' : isObject(value) ? 'map' : typeof value,
      locate: () => locate(origin, name.split('.')),
    };
  });
  return {
    name: chart.name,
    version: chart.version,
    source: chart,
    folder,
    keys,
    reads,
    templates,
    notices: paths.flatMap((path) => noticesIn(isNotes(path) ? textOf(path) : textOf(path).replace(YAML_COMMENT, ''))),
    ...rendering,
  };
}

function isNotes(path: string): boolean {
  return path.endsWith('NOTES.txt');
}

function keysIn(values: JsonObject, prefix = ''): string[] {
  return Object.entries(values).flatMap(([key, value]) => [
    prefix + key,
    ...(isObject(value) ? keysIn(value, `${prefix}${key}.`) : []),
  ]);
}

function subchartKeysOf({ metadata, subcharts }: Chart): string[] {
  const declared = objectsIn(metadata.dependencies).flatMap(({ alias, name }) => asString(alias ?? name) ?? []);
  return [...declared, ...subcharts.map(({ name }) => name)];
}

/** The keys that templates name, as `.Values.a.b` or `index .Values.a "b"`. */
function referencesIn(templates: string): Set<string> {
  const code = templates.replace(COMMENT, '');
  const references = code.matchAll(/(\b(?:index|get) +)?\$?\w*\.Values((?:\.\w+)*)((?: +"[^"\n]+")*)/g);
  const keys = Array.from(references, ([, indexed, dotted = '', quoted = '']) =>
    (dotted + (indexed ? quoted.replace(/ +"([^"]+)"/g, '.$1') : '')).slice(1),
  );
  return new Set(keys.filter(Boolean));
}

/** Whether a reference is to the key, to one below it, or to a map around it. */
function reaches(references: ReadonlySet<string>, key: string): boolean {
  return [...references].some((name) => `${name}.`.startsWith(`${key}.`) || key.startsWith(`${name}.`));
}

/** The lines that mention a deprecation, outside comments and the descriptions in CRDs. */
function noticesIn(template: string): string[] {
  if (/^kind: *CustomResourceDefinition/m.test(template)) return [];
  const lines = template.replace(COMMENT, '').split('\n');
  return lines.flatMap((line, index) => {
    if (!/deprecat/i.test(line)) return [];
    // A sentence may run over lines, and the condition above it names the key too.
    return lines.slice(Math.max(index - 2, 0), index + 3).join(' ');
  });
}
