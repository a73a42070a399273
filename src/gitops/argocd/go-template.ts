// Helm has the same template language and library as an ApplicationSet, so it runs the set's Go templates.
import { NEWEST_SERVER_VERSION } from '../../kubernetes/version';
import { writeChart } from '../../sources/helm/chart-files';
import { helmTemplate } from '../../sources/helm/template';
import { CheckError } from '../../util/errors';
import type { JsonObject } from '../../util/json';
import { withFiles } from '../../yaml/chart-values';
import { formatJsonAsYaml } from '../../yaml/format';

export interface GoOptions {
  /** Given under `missingkey=error`: it is told of a field that a template reads and its parameters lack. */
  readonly onMissingKey?: (field: string) => void;
}

const ACTION = /\{\{(?!-?\s*\/\*).*?\}\}/gs;
const STRING = /"(?:[^"\\]|\\.)*"|`[^`]*`/.source;
/** `.a.b`, `$.a` or `$item.a`. */
const FIELD = new RegExp(`${STRING}|(?<![\\w)$.])(\\$\\w*)?((?:\\.[A-Za-z_]\\w*)+)`, 'g');
/** `slugify` may take a length, and whether to cut between words, before the text. */
const ARGO_CALL = new RegExp(`${STRING}|(?<![\\w.$])(?:(normalize)|slugify(?: +(\\d+)(?: +(true|false))?)?)\\b`, 'g');

const MISSING_KEY = /missing key <([\w.$]+)>/;

/** `normalize` is Argo CD's. `need` takes a field's name, a map and the keys that must lead down from it. */
const HELPERS = `
{{- define "normalize" }}{{ regexReplaceAll "[^-a-z0-9.]" (lower .) "-" | trunc 253 | trimAll "-." }}{{ end }}
{{- define "need" }}{{ $at := index . 1 }}{{ range slice . 2 }}{{ if kindIs "map" $at }}
{{- if not (hasKey $at .) }}{{ fail (printf "missing key <%s>" (first $)) }}{{ end }}{{ $at = get $at . }}{{ end }}{{ end }}{{ end }}`;

/** Each text, filled from each set of parameters. */
export async function fillByHelm(
  texts: readonly string[],
  parameters: readonly JsonObject[],
  { onMissingKey }: GoOptions,
): Promise<string[][]> {
  const helpers = new Set([HELPERS]);
  const translate = (action: string): string =>
    withArgoFunctions(onMissingKey ? withKeyChecks(action) : action, helpers);
  const defined = texts.map((text, index) => `{{ define "text${index}" }}${text.replace(ACTION, translate)}{{ end }}`);
  const calls = texts.map((_, index) => `(include "text${index}" .)`).join(' ');
  const { output, failure = 'Helm printed only part of it' } = await render({
    'values.yaml': formatJsonAsYaml({ parameters: [...parameters] }),
    'templates/_texts.tpl': [...helpers, ...defined].join(''),
    'templates/filled.yaml': `filled:{{ range .Values.parameters }}\n- ={{ list ${calls} | toJson | b64enc }}{{ end }}\n`,
  });
  const missing = MISSING_KEY.exec(failure)?.[1];
  if (missing && onMissingKey) {
    onMissingKey(missing);
    return fillByHelm(texts, parameters, {});
  }
  const rows = [...(output ?? '').matchAll(/^- =(\S+)$/gm)];
  if (rows.length !== parameters.length) throw new CheckError(`its template cannot be filled: ${failure}`);
  return rows.map(([, encoded = '']) => JSON.parse(Buffer.from(encoded, 'base64').toString()) as string[]);
}

function render(files: Record<string, string>): ReturnType<typeof helmTemplate> {
  const empty = { name: 'applicationset', version: '1.0.0', metadata: {}, files: new Map(), subcharts: [] };
  const chart = withFiles(empty, { ...files, 'Chart.yaml': 'apiVersion: v2\nname: applicationset\nversion: 1.0.0\n' });
  const settings = {
    releaseName: empty.name,
    namespace: 'default',
    isUpgrade: false,
    kubeVersion: NEWEST_SERVER_VERSION,
  };
  return helmTemplate(writeChart(chart), [], settings);
}

/** Helm cannot be told `missingkey=error`. `need` prints nothing, so `or` goes on to the field itself. */
function withKeyChecks(action: string): string {
  return action.replace(FIELD, (whole, variable: string | undefined, keys: string | undefined) =>
    keys
      ? `(or (include "need" (list "${whole}" ${variable ?? '.'}${keys.replace(/\.(\w+)/g, ' "$1"')})) ${whole})`
      : whole,
  );
}

function withArgoFunctions(action: string, helpers: Set<string>): string {
  return action.replace(ARGO_CALL, (whole, normalize?: string, given?: string, cuts?: string) => {
    const [length, byWords] = [Number(given ?? 50), cuts !== 'false'];
    if (/^["`]/.test(whole)) return whole;
    if (normalize) return 'include "normalize"';
    const name = `slugify-${length}-${byWords}`;
    helpers.add(`{{- define "${name}" }}${slugify(length, byWords)}{{ end }}`);
    return `include "${name}"`;
  });
}

function slugify(length: number, byWords: boolean): string {
  const slug = (text: string): string => `regexReplaceAll "[-.]+" (${text}) "-" | trimAll "-"`;
  if (!byWords) return `{{ ${slug(`include "normalize" . | trunc ${length}`)} }}`;
  const cut = `regexReplaceAll "-[^-]*$" (trunc ${length + 1} $slug) "" | trunc ${length}`;
  return `{{ $slug := ${slug('include "normalize" .')} }}{{ if gt (len $slug) ${length} }}{{ ${cut} }}{{ else }}{{ $slug }}{{ end }}`;
}
