// What a container is told: in variables, in flags, and in the ConfigMaps and Secrets that it reads.
import { dataOf } from '../kubernetes/keyed-data';
import { type Part, partsAt, podTemplateOf } from '../kubernetes/pods';
import { type Resource, withBody } from '../model/resource';
import { groupBy } from '../util/collections';
import { asString, stringsIn } from '../util/json';
import { memoize } from '../util/memoize';
import { type FieldPath, startsWithPath } from '../util/path';
import type { Objects } from './objects';
import { referencesOf } from './references';

/** A variable, a flag without its dashes, or a key in a file. The value may be a secret, so no message quotes it. */
export interface ContainerSetting {
  readonly name: string;
  readonly value: string;
}

const ASSIGNMENT = /^[ \t-]*["']?([A-Za-z_][\w.-]*)["']?(?:[ \t]*[:=][ \t]*|[ \t]+)["']?([^\s"',;]+)/gm;
const FLAG = /(?:^|\s)--?([A-Za-z][\w.-]*)(?:=|\s+)["']?([^\s"'-][^\s"']*)/g;

export function commandLineOf({ value }: Part): string {
  return [...stringsIn(value.command), ...stringsIn(value.args)].join(' ');
}

export function settingsOfContainer(objects: Objects, workload: Resource, container: Part): ContainerSetting[] {
  const variables = partsAt(container, ['env']).flatMap(({ value: { name, value } }) =>
    typeof name === 'string' && typeof value === 'string' ? [{ name, value }] : [],
  );
  const files = filesReadBy(objects, workload, container).flatMap(settingsInData);
  return [...variables, ...matches(commandLineOf(container), FLAG), ...files];
}

/** All the text that the container is given, to search in. */
export function textGivenTo(objects: Objects, workload: Resource, container: Part): string {
  const variables = partsAt(container, ['env']).flatMap(({ value }) => asString(value.value) ?? []);
  const files = filesReadBy(objects, workload, container).flatMap((file) => [...dataOf(file).values()]);
  return [...variables, commandLineOf(container), ...files].join('\n');
}

/** The ConfigMaps and Secrets in sight that a container mounts or takes variables from, with only the keys that it reads. */
export function filesReadBy(objects: Pick<Objects, 'find'>, workload: Resource, container: Part): Resource[] {
  const mounted = new Set(partsAt(container, ['volumeMounts']).map(({ value }) => value.name));
  const volumes = partsAt(podTemplateOf(workload), ['spec', 'volumes']).filter(({ value }) => mounted.has(value.name));
  const isRead = (path: FieldPath): boolean => [container, ...volumes].some((part) => startsWithPath(path, part.path));
  const references = referencesOf(workload).filter(
    ({ target, path }) => (target.kind === 'ConfigMap' || target.kind === 'Secret') && isRead(path),
  );
  return [...groupBy(references, ({ target }) => objects.find(target))].flatMap(([file, uses]) => {
    if (!file || uses.some(({ readsAllKeys }) => readsAllKeys)) return file ?? [];
    const picked = Object.fromEntries(
      [...dataOf(file)].filter(([key]) => uses.some(({ keys }) => keys?.includes(key))),
    );
    return withBody(file, file.kind === 'Secret' ? { stringData: picked } : { data: picked });
  });
}

const settingsInData = memoize((file: Resource): ContainerSetting[] =>
  [...dataOf(file)].flatMap(([name, value]) => (/\s/.test(value) ? matches(value, ASSIGNMENT) : [{ name, value }])),
);

function matches(text: string, pattern: RegExp): ContainerSetting[] {
  return [...text.matchAll(pattern)].map(([, name = '', value = '']) => ({ name, value }));
}
