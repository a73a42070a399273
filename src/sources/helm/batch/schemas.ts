import { type Chart, chartTree } from '../../../model/chart';
import { type Json, type JsonObject, asObject } from '../../../util/json';
import { memoize } from '../../../util/memoize';
import { valueAt } from '../../../util/path';
import { mountsOf } from '../../../values/settings';
import { folderOf } from '../../../values/templates/files';
import { chartFileText } from '../../../yaml/chart-values';
import type { Rendering } from '../template';

const SCHEMA = 'values.schema.json';

export function hasSchemas(chart: Chart): boolean {
  return [...chartTree(chart)].some(({ files }) => files.has(SCHEMA));
}

export const withoutSchemas = memoize((chart: Chart): Chart => ({
  ...chart,
  files: new Map([...chart.files].filter(([path]) => path !== SCHEMA)),
  subcharts: chart.subcharts.map(withoutSchemas),
}));

/**
 * Which of these merged values a schema of an enabled chart refuses, by index. Helm judges, so that its drafts, formats
 * and references hold: each schema is applied to every key of a chart that has one key for each variant.
 * Undefined when Helm cannot take a schema in that form.
 */
export async function refusedBySchemas(
  top: Chart,
  enabled: readonly string[],
  variants: readonly JsonObject[],
  render: (chart: Chart, values: JsonObject) => Promise<Rendering | undefined>,
): Promise<Set<number> | undefined> {
  const checked = mountsOf(top).filter(
    ({ prefix, chart }) => enabled.includes(folderOf(prefix)) && chart.files.has(SCHEMA),
  );
  const answers = await Promise.all(
    checked.map(async ({ prefix, chart }) => {
      const values = variants.map((variant, index) => [`variant${index}`, valueAt(variant, prefix)] as const);
      const checker = checkerOf(chart);
      const rendering = checker && (await render(checker, Object.fromEntries(values)));
      if (rendering?.failure === undefined) return rendering && [];
      const named = [...rendering.failure.matchAll(/- (?:at '\/)?variant(\d+)\b/g)].map(([, index]) => Number(index));
      return named.length > 0 ? named : undefined;
    }),
  );
  return answers.every((answer) => answer !== undefined) ? new Set(answers.flat()) : undefined;
}

const checkerOf = memoize((chart: Chart): Chart | undefined => {
  let schema: JsonObject;
  try {
    schema = asObject(JSON.parse(chartFileText(chart, SCHEMA) ?? '') as Json);
  } catch {
    return undefined;
  }
  // With an id, the references inside it still lead to its own parts.
  const forEachKey = {
    $schema: schema.$schema,
    additionalProperties: { $id: 'file:///variant.schema.json', ...schema },
  };
  const metadata = { apiVersion: 'v2', name: 'variants', version: '0.0.0' };
  const files = new Map([
    ['Chart.yaml', Buffer.from(JSON.stringify(metadata))],
    [SCHEMA, Buffer.from(JSON.stringify(forEachKey))],
  ]);
  return { name: metadata.name, version: metadata.version, metadata, files, subcharts: [] };
});
