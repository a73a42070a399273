import { NEWEST_MODELLED_VERSION } from '../../kubernetes/discovery';
import { writeChart } from '../../sources/helm/chart-files';
import { helmTemplate } from '../../sources/helm/template';
import { CheckError } from '../../util/errors';
import { type Json, type JsonObject, isObject } from '../../util/json';
import { scalarsOf, valueAt } from '../../util/path';
import { withFiles } from '../../yaml/chart-values';
import { formatJsonAsYaml } from '../../yaml/format';

/** Fills a template once for each set of parameters. */
export type Templater = <Template extends Json>(
  template: Template,
  parameters: readonly JsonObject[],
) => Promise<Template[]>;

const PLAIN_FIELD = /\{\{\s*\.([A-Za-z_][\w.]*)\s*\}\}/g;

/** The functions that Argo CD has and Helm lacks, as far as they take one argument. */
const ARGO_FUNCTIONS = `
{{- define "normalize" }}{{ regexReplaceAll "[^-a-z0-9.]" (lower .) "-" | trunc 253 | trimAll "-." }}{{ end }}
{{- define "slugify" }}{{ regexReplaceAll "[^a-z0-9_]+" (lower .) "-" | trimAll "-_" | trunc 50 | trimAll "-" }}{{ end }}`;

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
  return Object.fromEntries(
    [...scalarsOf(parameters)].map(([path, value]) => [path.join('.'), scalarText(value) ?? '']),
  );
}

/** `goTemplate: true`. Helm has the same language and library, so it fills whatever is more than a field. */
export const fillGo: Templater = async (template, parameters) => {
  const fillFields = (text: string, values: JsonObject): string =>
    text.replace(PLAIN_FIELD, (whole, field: string) => scalarText(valueAt(values, field)) ?? whole);
  const texts = new Set<string>();
  mapTexts(template, (text) => (texts.add(text), text));
  const hard = [...texts].filter(
    (text) => text.includes('{{') && parameters.some((values) => fillFields(text, values).includes('{{')),
  );
  const filled = hard.length > 0 ? await fillByHelm(hard, parameters) : [];
  return parameters.map((values, index) =>
    mapTexts(template, (text) => filled[index]?.[hard.indexOf(text)] ?? fillFields(text, values)),
  );
};

async function fillByHelm(texts: readonly string[], parameters: readonly JsonObject[]): Promise<string[][]> {
  const withIncludes = (text: string): string =>
    text.replace(/\{\{.*?\}\}/gs, (action) => action.replace(/(?<![\w."$])(normalize|slugify)\b/g, 'include "$1"'));
  const calls = texts.map((_, index) => `(include "text${index}" .)`).join(' ');
  const files = {
    'Chart.yaml': 'apiVersion: v2\nname: applicationset\nversion: 1.0.0\n',
    'values.yaml': formatJsonAsYaml({ parameters: [...parameters] }),
    'templates/_texts.tpl':
      ARGO_FUNCTIONS + texts.map((text, index) => `{{ define "text${index}" }}${withIncludes(text)}{{ end }}`).join(''),
    'templates/filled.yaml': `filled:{{ range .Values.parameters }}\n- ={{ list ${calls} | toJson | b64enc }}{{ end }}\n`,
  };
  const chart = writeChart(
    withFiles({ name: 'applicationset', version: '1.0.0', metadata: {}, files: new Map(), subcharts: [] }, files),
  );
  const settings = {
    releaseName: 'applicationset',
    namespace: 'default',
    isUpgrade: false,
    kubeVersion: NEWEST_MODELLED_VERSION,
  };
  const { output, failure = 'Helm printed only part of it' } = await helmTemplate(chart, [], settings);
  const rows = [...(output ?? '').matchAll(/^- =(\S+)$/gm)];
  if (rows.length !== parameters.length) throw new CheckError(`its template cannot be filled: ${failure}`);
  return rows.map(([, encoded = '']) => JSON.parse(Buffer.from(encoded, 'base64').toString()) as string[]);
}
