import { type JsonObject, asString, objectsIn } from '../util/json';

export interface Chart {
  readonly name: string;
  readonly version: string;
  readonly appVersion?: string;
  /** Chart.yaml, parsed, with the dependencies of an older chart's requirements.yaml. */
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

export interface SubchartUse {
  readonly subchart: Chart;
  /** The key of its values: its alias or its name. */
  readonly key: string;
  /** Its entry in Chart.yaml; empty when it only lies in `charts/`. */
  readonly dependency: JsonObject;
}

/** Each subchart, once for each time that the chart declares it. */
export function subchartUsesOf({ subcharts, metadata }: Chart): SubchartUse[] {
  return subcharts.flatMap((subchart) => {
    const declared = objectsIn(metadata.dependencies).filter(({ name }) => name === subchart.name);
    const dependencies: JsonObject[] = declared.length > 0 ? declared : [{}];
    return dependencies.map((dependency) => ({
      subchart,
      key: asString(dependency.alias) ?? subchart.name,
      dependency,
    }));
  });
}
