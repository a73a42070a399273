import { type Json, type JsonObject, isObject } from '../../util/json';
import { scalarsOf, valueAt } from '../../util/path';
import { type GoOptions, fillByHelm } from './go-template';

/** Fills a template once for each set of parameters. */
export type Templater = <Template extends Json>(
  template: Template,
  parameters: readonly JsonObject[],
) => Promise<Template[]>;

const PLAIN_FIELD = /\{\{\s*\.([A-Za-z_][\w.]*)\s*\}\}/g;

function mapTexts<Template extends Json>(template: Template, change: (text: string) => string): Template {
  if (typeof template === 'string') return change(template) as Template;
  if (Array.isArray(template)) return template.map((item) => mapTexts(item, change)) as Template;
  if (!isObject(template)) return template;
  return Object.fromEntries(
    Object.entries(template).map(([key, item = null]) => [change(key), mapTexts(item, change)]),
  ) as Template;
}

/** The default templates: `{{path.basename}}`, over parameters that are flat. An unknown name stays as written. */
export const fillPlain: Templater = (template, parameters) =>
  Promise.resolve(
    parameters.map((flat) =>
      mapTexts(template, (text) =>
        text.replace(/\{\{([^{}]*)\}\}/g, (whole, name: string) => scalarText(valueAt(flat, [name.trim()])) ?? whole),
      ),
    ),
  );

function scalarText(value: Json | undefined): string | undefined {
  return typeof value === 'object' || value === undefined ? undefined : String(value);
}

/** `{a: {b: [1]}}` as `{"a.b.0": "1"}`. */
export function flattened(parameters: JsonObject): JsonObject {
  return Object.fromEntries(scalarsOf(parameters).map(([path, value]) => [path.join('.'), scalarText(value) ?? '']));
}

/** `goTemplate: true`. A plain field is filled here, and whatever is more by Helm. */
export async function fillGo<Template extends Json>(
  template: Template,
  parameters: readonly JsonObject[],
  options: GoOptions = {},
): Promise<Template[]> {
  const fillFields = (text: string, values: JsonObject): string =>
    text.replace(PLAIN_FIELD, (whole, field: string) => scalarText(valueAt(values, field)) ?? whole);
  const texts = new Set<string>();
  mapTexts(template, (text) => (texts.add(text), text));
  const hard = [...texts].filter(
    (text) => text.includes('{{') && parameters.some((values) => fillFields(text, values).includes('{{')),
  );
  const filled = hard.length > 0 ? await fillByHelm(hard, parameters, options) : [];
  return parameters.map((values, index) =>
    mapTexts(template, (text) => filled[index]?.[hard.indexOf(text)] ?? fillFields(text, values)),
  );
}
