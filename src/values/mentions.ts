import type { Chart } from '../model/chart';
import { groupBy } from '../util/collections';
import { objectsIn } from '../util/json';
import { lazy, memoize, once } from '../util/memoize';
import { type FieldPath, formatPath } from '../util/path';
import { chartFileText } from '../yaml/chart-values';
import { mountsOf, parentsOf } from './settings';
import { folderOf } from './templates/files';

/** What the templates spell out. It picks suspects and candidates, and never convicts. */
export interface Mentions {
  /** The keys that are spelt out from `.Values` on, and those above them. */
  keys(): readonly FieldPath[];
  /** The actions that spell out a key or one below it. */
  actionsOn(path: FieldPath): readonly Action[];
  /** The actions that read a field of this name from the dot or from a variable, as inside a `with`. */
  actionsOnField(name: string): readonly Action[];
  /** Whether each step of the key occurs in some action or dependency condition, or is a subchart. */
  names(path: FieldPath): boolean;
  hasAction(pattern: RegExp): boolean;
}

interface Action {
  /** As Helm's output names the template. */
  readonly file: string;
  readonly text: string;
}

export const mentionsOf = memoize((top: Chart): Mentions => {
  const mounts = mountsOf(top).map(({ prefix, chart }) => ({ prefix, actions: actionsOf(chart, prefix) }));
  const allText = lazy(() =>
    mounts.flatMap(({ prefix, actions }) => [...prefix, ...actions.map(({ text }) => text)]).join('\n'),
  );
  const words = new Map<string, boolean>();
  const isWord = (word: string): boolean =>
    once(words, word, () => /^[\w-]+$/.test(word) && new RegExp(`(?<![\\w-])${word}(?![\\w-])`).test(allText()));

  const byDotted = lazy(() => {
    const spelt = mounts.flatMap(({ prefix, actions }) =>
      actions.flatMap((action) =>
        [...action.text.matchAll(/\.Values\.([\w.]*\w)/g)].map(([, dotted = '']) => ({
          dotted: /^global\b/.test(dotted) ? dotted : [...prefix, dotted].join('.'),
          action,
        })),
      ),
    );
    return groupBy(spelt, ({ dotted }) => dotted);
  });
  const byKey = lazy(() => {
    const entries = new Map<string, { path: FieldPath; actions: Action[] }>();
    for (const [dotted, uses] of byDotted()) {
      const whole = dotted.split('.');
      for (const path of [...parentsOf(whole), whole])
        once(entries, formatPath(path), () => ({ path, actions: [] })).actions.push(
          ...uses.map(({ action }) => action),
        );
    }
    return entries;
  });
  return {
    keys: lazy(() => [...byKey().values()].map(({ path }) => path)),
    actionsOn: (path) => byKey().get(formatPath(path))?.actions ?? [],
    hasAction: (pattern) => pattern.test(allText()),
    actionsOnField: (name) =>
      mounts
        .flatMap(({ actions }) => actions)
        .filter(({ text }) =>
          text.split(/[\s()|{}]+/).some((word) => word.endsWith(`.${name}`) && !word.includes('.Values.')),
        ),
    names: (path) => path.every((step) => isWord(String(step))),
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
