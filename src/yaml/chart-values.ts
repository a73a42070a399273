import type { Chart } from '../model/chart';
import { type JsonObject, asObject } from '../util/json';
import { parseSharingBlocks } from './shared-blocks';
import { decodeText } from './text';

export function chartFileText(chart: Chart, path: string): string | undefined {
  const bytes = chart.files.get(path);
  return bytes && decodeText(bytes);
}

/** By the file, which the copies of a chart share. */
const parsedDefaults = new WeakMap<Uint8Array, JsonObject>();

/** The chart's own values.yaml, without its subcharts' defaults. */
export function defaultsOf(chart: Chart): JsonObject {
  const bytes = chart.files.get('values.yaml');
  if (!bytes) return {};
  const defaults =
    parsedDefaults.get(bytes) ?? asObject(parseSharingBlocks(decodeText(bytes), `${chart.name}/values.yaml`));
  parsedDefaults.set(bytes, defaults);
  return defaults;
}

/** A copy of the chart with some files replaced or added. */
export function withFiles(chart: Chart, files: Record<string, string>): Chart {
  const encoded = Object.entries(files).map(([path, text]) => [path, Buffer.from(text)] as const);
  return { ...chart, files: new Map([...chart.files, ...encoded]) };
}
