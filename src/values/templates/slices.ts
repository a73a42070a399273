import type { Chart } from '../../model/chart';
import type { JsonObject } from '../../util/json';
import type { FieldPath } from '../../util/path';
import { type TemplateFile, enabledTemplatesOf, subchartSwitchesOf, templateFilesOf } from './files';
import { type Reader, overlap, reachOf } from './reach';

/** The part of a chart that a probe renders. Templates go by `TemplateFile.file`. */
export interface Slice {
  /** Those that are run. */
  readonly files: ReadonlySet<string>;
  /** Those that must be there for that. */
  readonly needs: ReadonlySet<string>;
}

export interface Slicer {
  /** All that runs with the values as they are. */
  readonly enabled: Slice;
  /** The templates that can see one of these keys. */
  sliceFor(keys: readonly FieldPath[]): Slice;
  /** Every template, for when a reading of them is not to be trusted. */
  readonly whole: Slice;
}

export function slicerOf(chart: Chart, values: JsonObject): Slicer {
  const reach = reachOf(chart, values);
  const mutating = reach.readers.filter(({ mutates }) => mutates);
  const sliceOfAll = (templates: readonly TemplateFile[]): Slice => ({
    files: new Set(templates.filter(({ runs }) => runs).map(({ file }) => file)),
    needs: new Set(templates.map(({ file }) => file)),
  });
  const [all, enabled] = [sliceOfAll(templateFilesOf(chart)), sliceOfAll(enabledTemplatesOf(chart, values))];
  // The files of crds/ count as output too, under no template's name.
  const whole: Slice = { ...all, files: new Set(['', ...all.files]) };
  const switchesSubchart = (keys: readonly FieldPath[]): boolean =>
    subchartSwitchesOf(chart).some((key) => keys.some((other) => overlap(key, other)));
  return {
    enabled,
    sliceFor(keys) {
      if (switchesSubchart(keys)) return whole;
      const seeing = [...new Set(keys.flatMap((key) => reach.readersOf(key)))];
      return sliceOf(seeing.length > 0 ? [...seeing, ...mutating] : []);
    },
    whole,
  };
}

function sliceOf(readers: readonly Reader[]): Slice {
  return {
    files: new Set(readers.map(({ template }) => template.file)),
    needs: new Set(readers.flatMap(({ needs }) => [...needs])),
  };
}

/** Helm parses every template, whether or not it is run. */
export function withOnlyTemplates(top: Chart, files: ReadonlySet<string>): Chart {
  const kept = templateFilesOf(top).filter(({ file }) => files.has(file));
  if (kept.length === templateFilesOf(top).length) return top;
  const pruned = (chart: Chart): Chart => {
    const paths = new Set(kept.filter(({ mount }) => mount.chart === chart).map(({ path }) => path));
    const own = [...chart.files].filter(([path]) => !path.startsWith('templates/') || paths.has(path));
    return { ...chart, files: new Map(own), subcharts: chart.subcharts.map(pruned) };
  };
  return pruned(top);
}
