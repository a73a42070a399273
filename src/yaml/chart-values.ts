import type { Chart } from '../model/chart';
import { type JsonObject, asObject } from '../util/json';
import { memoize } from '../util/memoize';
import { parseYaml } from './parse';
import { decodeText } from './text';

export function chartFileText(chart: Chart, path: string): string | undefined {
  const bytes = chart.files.get(path);
  return bytes && decodeText(bytes);
}

/** The chart's own values.yaml, without its subcharts' defaults. */
export const defaultsOf = memoize((chart: Chart): JsonObject =>
  asObject(parseYaml(chartFileText(chart, 'values.yaml') ?? '', `${chart.name}/values.yaml`)),
);

/** A copy of the chart with some files replaced or added. */
export function withFiles(chart: Chart, files: Record<string, string>): Chart {
  const encoded = Object.entries(files).map(([path, text]) => [path, Buffer.from(text)] as const);
  return { ...chart, files: new Map([...chart.files, ...encoded]) };
}
