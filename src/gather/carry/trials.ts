import type { Chart } from '../../model/chart';
import { integersIn, renderVariants } from '../../sources/helm/batch/variants';
import type { Renderer } from '../../sources/helm/renderer';
import type { JsonObject } from '../../util/json';
import { memoize } from '../../util/memoize';
import { differences } from '../../util/path';
import type { Output } from '../../values/carry/facts';
import { lightChartOf, probeChartOf } from '../../values/probe-chart';
import { slicerOf, withOnlyTemplates } from '../../values/templates/slices';

/** Values, and what a chart made of them. */
export interface Rendered {
  readonly values: JsonObject;
  readonly output: Output;
}

/** Renders one chart with many sets of values. An output is undefined where the chart refuses them. */
export interface Trials {
  whole(variants: readonly JsonObject[]): Promise<(Output | undefined)[]>;
  /** Renders only the templates that can see how a variant differs from the base. That is enough to choose, not to prove. */
  near(
    base: Rendered,
    variants: readonly JsonObject[],
    options?: { withoutSchemas: boolean },
  ): Promise<(Output | undefined)[]>;
  count(): number;
}

/** The first of the chart's copies that renders the values, with that render. */
export async function openTrials(
  renderer: Renderer,
  chart: Chart,
  values: JsonObject,
  read: (output: string) => Output,
): Promise<{ trials: Trials; base: Rendered } | undefined> {
  // A chart may refuse a stand-in for what it generates, or take whole numbers only as `--set` types them.
  for (const copyOf of [probeChartOf, lightChartOf]) {
    for (const integers of integersIn(values).length > 0 ? [false, true] : [false]) {
      const trials = createTrials(renderer, chart, copyOf(chart), integers, read);
      const [output] = await trials.whole([values]);
      if (output) return { trials, base: { values, output } };
    }
  }
  return undefined;
}

function createTrials(
  renderer: Renderer,
  chart: Chart,
  copy: Chart,
  integers: boolean,
  read: (output: string) => Output,
): Trials {
  const strict = withSchemasOf(chart, copy);
  const slicerFor = memoize((values: JsonObject) => slicerOf(chart, values));
  let count = 0;
  return {
    count: () => count,
    async whole(variants) {
      count += variants.length;
      const results = await renderVariants(
        renderer,
        variants.map((values) => ({ values })),
        { chart: strict, integers },
      );
      return results.map(({ output }) => (output === undefined ? undefined : read(output)));
    },
    async near(base, variants, options) {
      const sliced = variants.map((values) => ({
        values,
        ...slicerFor(base.values).sliceFor([...differences(base.values, values)]),
      }));
      const seen = sliced.filter(({ files }) => files.size > 0);
      const needs = new Set(seen.flatMap((variant) => [...variant.needs]));
      const part = withOnlyTemplates(options?.withoutSchemas ? copy : strict, needs);
      count += seen.length;
      const results = await renderVariants(renderer, seen, { chart: part, integers });
      return sliced.map((variant) => {
        const output = variant.files.size > 0 ? results[seen.indexOf(variant)]?.output : '';
        if (output === undefined) return undefined;
        const fresh = read(output).filter(({ file }) => variant.files.has(file));
        return [...base.output.filter(({ file }) => !variant.files.has(file)), ...fresh];
      });
    },
  };
}

/** The copy that probes render, but as strict as the chart. */
export function withSchemasOf(chart: Chart, copy: Chart): Chart {
  const schemas = [...chart.files].filter(([path]) => path === 'values.schema.json');
  const subcharts = copy.subcharts.map((subchart, index) =>
    withSchemasOf(chart.subcharts[index] ?? subchart, subchart),
  );
  return { ...copy, files: new Map([...copy.files, ...schemas]), subcharts };
}
