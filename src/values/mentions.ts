import type { Chart } from '../model/chart';
import { objectsIn } from '../util/json';
import { memoize } from '../util/memoize';
import { type FieldPath, formatPath } from '../util/path';
import { chartFileText } from '../yaml/chart-values';
import { mountsOf, parentsOf } from './settings';

/** What a reading of the templates shows. It picks suspects and candidates, and never convicts. */
export interface Mentions {
  /** The keys that are spelt out from `.Values` on, and those above them. */
  readonly keys: readonly FieldPath[];
  /** The actions that spell out a key or one below it. */
  actionsOn(path: FieldPath): readonly Action[];
  /** Whether each step of the key occurs in some action or dependency condition, or is a subchart. */
  names(path: FieldPath): boolean;
  /** Whether the key looks as if it had a part in what one of these templates prints. */
  mayFeed(path: FieldPath, files: ReadonlySet<string>): boolean;
}

interface Action {
  /** As Helm's output names the template. */
  readonly file: string;
  readonly text: string;
}

const FEEDS_ANY_TEMPLATE = /(?:^|\/)(?:_[^/]*|Chart\.yaml|values\.yaml)$/;

export const mentionsOf = memoize((top: Chart): Mentions => {
  const filesByWord = new Map<string, Set<string>>();
  const byKey = new Map<string, { path: FieldPath; actions: Action[] }>();
  const record = (path: FieldPath, action: Action): void => {
    const entry = byKey.get(formatPath(path)) ?? { path, actions: [] };
    entry.actions.push(action);
    byKey.set(formatPath(path), entry);
  };

  const filesWith = (word: string): Set<string> => {
    const files = filesByWord.get(word) ?? new Set();
    filesByWord.set(word, files);
    return files;
  };

  for (const { prefix, chart } of mountsOf(top)) {
    prefix.forEach((key) => filesWith(String(key)));
    for (const action of actionsOf(chart, prefix)) {
      action.text.match(/[\w-]+/g)?.forEach((word) => filesWith(word).add(action.file));
      for (const [, dotted = ''] of action.text.matchAll(/\.Values\.([\w.]*\w)/g)) {
        const path = [...(/^global\b/.test(dotted) ? [] : prefix), ...dotted.split('.')];
        [...parentsOf(path), path].forEach((key) => record(key, action));
      }
    }
  }
  const actionsOn = (path: FieldPath): Action[] => byKey.get(formatPath(path))?.actions ?? [];
  // A step that no action has is a subchart's name or a key that a template ranges over.
  const filesNaming = (path: FieldPath): string[] => {
    const steps = path.map((step) => filesByWord.get(String(step)));
    return [...(steps.at(-1) ?? [])].filter((file) => steps.every((files) => !files?.size || files.has(file)));
  };
  return {
    keys: [...byKey.values()].map(({ path }) => path),
    actionsOn,
    names: (path) => path.every((step) => filesByWord.has(String(step))),
    mayFeed(path, files) {
      const spelling = actionsOn(path).map(({ file }) => file);
      const readers = spelling.length > 0 ? spelling : filesNaming(path);
      return readers.some((file) => files.has(file) || FEEDS_ANY_TEMPLATE.test(file));
    },
  };
});

function actionsOf(chart: Chart, prefix: FieldPath): Action[] {
  const folder = prefix.map((key) => `charts/${key}/`).join('');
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
