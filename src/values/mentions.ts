import type { Chart } from '../model/chart';
import { objectsIn } from '../util/json';
import { memoize } from '../util/memoize';
import { type FieldPath, formatPath } from '../util/path';
import { chartFileText } from '../yaml/chart-values';
import { mountsOf, parentsOf } from './settings';
import { folderOf } from './templates/files';

/** What a reading of the templates shows. It picks suspects and candidates, and never convicts. */
export interface Mentions {
  /** The keys that are spelt out from `.Values` on, and those above them. */
  readonly keys: readonly FieldPath[];
  /** The actions that spell out a key or one below it. */
  actionsOn(path: FieldPath): readonly Action[];
  /** Whether each step of the key occurs in some action or dependency condition, or is a subchart. */
  names(path: FieldPath): boolean;
}

interface Action {
  /** As Helm's output names the template. */
  readonly file: string;
  readonly text: string;
}

export const mentionsOf = memoize((top: Chart): Mentions => {
  const words = new Set<string>();
  const byKey = new Map<string, { path: FieldPath; actions: Action[] }>();
  const record = (path: FieldPath, action: Action): void => {
    const entry = byKey.get(formatPath(path)) ?? { path, actions: [] };
    entry.actions.push(action);
    byKey.set(formatPath(path), entry);
  };

  for (const { prefix, chart } of mountsOf(top)) {
    prefix.forEach((key) => words.add(String(key)));
    for (const action of actionsOf(chart, prefix)) {
      action.text.match(/[\w-]+/g)?.forEach((word) => words.add(word));
      for (const [, dotted = ''] of action.text.matchAll(/\.Values\.([\w.]*\w)/g)) {
        const path = [...(/^global\b/.test(dotted) ? [] : prefix), ...dotted.split('.')];
        [...parentsOf(path), path].forEach((key) => record(key, action));
      }
    }
  }
  const actionsOn = (path: FieldPath): Action[] => byKey.get(formatPath(path))?.actions ?? [];
  return {
    keys: [...byKey.values()].map(({ path }) => path),
    actionsOn,
    names: (path) => path.every((step) => words.has(String(step))),
  };
});

function actionsOf(chart: Chart, prefix: FieldPath): Action[] {
  const folder = folderOf(prefix);
  const conditions = objectsIn(chart.metadata.dependencies).flatMap(({ condition }) =>
    typeof condition === 'string' ? condition.split(',').map((key) => `.Values.${key.trim()}`) : [],
  );
  // A default may itself be a template.
  const paths = [...chart.files.keys()].filter((path) => /^templates\/(?!NOTES\.txt)|^values\.yaml$/.test(path));
  return [
    ...conditions.map((text) => ({ file: `${folder}Chart.yaml`, text })),
    ...paths.flatMap((path) => {
      const actions = chartFileText(chart, path)?.match(/\{\{(?!-? *\/\*)[^]*?\}\}/g) ?? [];
      return actions.map((text) => ({ file: folder + path, text }));
    }),
  ];
}
