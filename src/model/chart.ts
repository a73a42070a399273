import type { JsonObject } from './json';

export interface Chart {
  readonly name: string;
  readonly version: string;
  readonly appVersion?: string;
  /** Chart.yaml, parsed. */
  readonly metadata: JsonObject;
  /** The chart's own files by their path inside it, such as `templates/service.yaml`; nothing of its subcharts. */
  readonly files: ReadonlyMap<string, Uint8Array>;
  readonly subcharts: readonly Chart[];
}

/** The chart and every chart below it. */
export function* chartTree(chart: Chart): Generator<Chart> {
  yield chart;
  for (const subchart of chart.subcharts) yield* chartTree(subchart);
}
