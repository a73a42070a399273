import { type Chart, subchartUsesOf } from '../../model/chart';
import { type JsonObject, stringsIn } from '../../util/json';
import { compareText } from '../../util/collections';
import { memoize } from '../../util/memoize';
import type { FieldPath } from '../../util/path';
import { enabledCharts } from '../../yaml/enabled-charts';
import { type Mount, mountsOf } from '../settings';

/** A file below `templates/`, once for each alias of its chart. */
export interface TemplateFile {
  /** As Helm's output names it, less the top chart's name: `charts/cache/templates/service.yaml`. */
  readonly file: string;
  /** Inside its own chart. */
  readonly path: string;
  readonly mount: Mount;
  /** Helm runs it. Any other only holds named templates. */
  readonly runs: boolean;
}

/** In the order in which Helm parses and runs them: the deepest first, then backwards by name. */
export const templateFilesOf = memoize((top: Chart): TemplateFile[] => {
  const files = mountsOf(top).flatMap((mount) =>
    [...mount.chart.files.keys()]
      .filter((path) => /^templates\/[^.]/.test(path))
      .map((path) => ({ file: folderOf(mount.prefix) + path, path, mount, runs: !/\/_[^/]*$/.test(path) }))
      .filter(({ runs }) => !runs || mount.chart.metadata.type !== 'library'),
  );
  const depthOf = ({ file }: TemplateFile): number => file.split('/').length;
  return files.sort((a, b) => depthOf(b) - depthOf(a) || compareText(b.file, a.file));
});

/** Helm does not even parse the templates of a subchart that is switched off. */
export function enabledTemplatesOf(top: Chart, values: JsonObject): TemplateFile[] {
  const folders = new Set(enabledCharts(top, values).map((trail) => folderOf(trail.map(({ key }) => key))));
  return templateFilesOf(top).filter(({ mount }) => folders.has(folderOf(mount.prefix)));
}

/** The folder that Helm gives the files of the subchart whose values are at `prefix`. */
export function folderOf(prefix: FieldPath): string {
  return prefix.map((key) => `charts/${key}/`).join('');
}

/** The keys that switch subcharts on and off. */
export const subchartSwitchesOf = memoize((top: Chart): FieldPath[] =>
  mountsOf(top).flatMap(({ prefix, chart }) =>
    subchartUsesOf(chart).flatMap(({ dependency: { condition, tags } }) => [
      ...(typeof condition === 'string' ? condition.split(',') : []).map((key) => [
        ...prefix,
        ...key.trim().split('.'),
      ]),
      ...stringsIn(tags).flatMap((tag) => [
        ['tags', tag],
        [...prefix, 'tags', tag],
      ]),
    ]),
  ),
);
