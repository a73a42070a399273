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

/** Which of its files are installed counts as output too, as if one template printed them. */
export const CRDS_FOLDER = 'crds';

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
  const enabledTemplates = enabledTemplatesOf(chart, values);
  const [whole, enabled] = [sliceOfAll(templateFilesOf(chart)), sliceOfAll(enabledTemplates)];
  // A probe's value may itself call any of them.
  const helpers = enabledTemplates.filter(({ runs }) => !runs).map(({ file }) => file);
  const switchesSubchart = (keys: readonly FieldPath[]): boolean =>
    subchartSwitchesOf(chart).some((key) => keys.some((other) => overlap(key, other)));
  return {
    enabled,
    sliceFor(keys) {
      if (switchesSubchart(keys)) return whole;
      const seeing = [...new Set(keys.flatMap((key) => reach.readersOf(key)))];
      return sliceOf(seeing.length > 0 ? [...seeing, ...mutating] : [], helpers);
    },
    whole,
  };
}

function sliceOfAll(templates: readonly TemplateFile[]): Slice {
  return {
    files: new Set([CRDS_FOLDER, ...templates.filter(({ runs }) => runs).map(({ file }) => file)]),
    needs: new Set(templates.map(({ file }) => file)),
  };
}

function sliceOf(readers: readonly Reader[], helpers: readonly string[]): Slice {
  return {
    files: new Set(readers.map(({ template }) => template.file)),
    needs: new Set([...helpers, ...readers.flatMap(({ needs }) => [...needs])]),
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
