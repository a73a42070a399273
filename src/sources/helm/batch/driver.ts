import type { Chart } from '../../../model/chart';
import { type JsonObject, isObject } from '../../../util/json';
import { mountsOf } from '../../../values/settings';
import { type TemplateFile, folderOf } from '../../../values/templates/files';
import type { Edit } from './groups';

/*
 * The template that renders many variants in one run of Helm. For each it builds the context that Helm would have
 * built, and includes the chart's templates in Helm's order. It ends in `fail`, with the results as the message, so
 * that Helm renders and parses nothing else.
 */

/** So deep that it runs before the chart's own templates, and after the one that sets the revision. */
export const DRIVER_PATH = `templates/${'z/'.repeat(20)}hermes-check-batch.yaml`;

export interface DriverJob {
  readonly edits: readonly Edit[];
  /** Edits whose numbers are integers, as they are from `--set`. */
  readonly integers: readonly Edit[];
  readonly templates: readonly TemplateFile[];
}

export interface DriverResult {
  /** The shared values, merged with the defaults. Only when they were asked for. */
  readonly values: JsonObject;
  /** The folders of the charts that are enabled. */
  readonly enabled: readonly string[];
  /** For each job, what each of its templates printed, by file. */
  readonly printed: readonly ReadonlyMap<string, string>[];
}

/** `.Values` and `.` have a type of Helm's own, with methods. Only a copy of such a map has it too. */
const DEFINITIONS = `
{{- define "hermes-check.start" }}
  {{- $run := . }}
  {{- $blank := deepCopy .root.Template }}{{ range keys $blank }}{{ $_ := unset $blank . }}{{ end }}
  {{- $real := dict "" .root }}
  {{- $subcharts := len .root.Subcharts }}
  {{- range rest .plan.charts }}
    {{- $folder := .folder }}
    {{- if hasKey $real .parent }}{{ with get (get $real .parent).Subcharts .key }}
      {{- $_ := set $real $folder . }}{{ $subcharts = add $subcharts (len .Subcharts) }}
    {{- end }}{{ end }}
  {{- end }}
  {{- if ne (len $real) (add1 $subcharts) }}{{ fail "a subchart has an unexpected name" }}{{ end }}
  {{- $_ := set (set (set $run "blank" $blank) "real" $real) "values" (mustToJson .root.Values) }}
{{- end }}

{{- define "hermes-check.variant" }}
  {{- $run := index . 0 }}{{ $job := mustFromJson (index . 1) }}
  {{- $values := mustFromJson $run.values }}
  {{- range $job.edits }}{{ if hasKey $run.real .folder }}
    {{- $map := $values }}
    {{- range .maps }}
      {{- if not (kindIs "map" (get $map .)) }}{{ $_ := set $map . dict }}{{ end }}{{ $map = get $map . }}
    {{- end }}
    {{- if hasKey . "key" }}{{ $_ := set $map .key .value }}{{ end }}
    {{- if .integer }}{{ $_ := set $map .key (int64 .value) }}{{ end }}
  {{- end }}{{ end }}

  {{- $contexts := dict }}{{ $release := omit $run.root.Release }}
  {{- range $run.plan.charts }}{{ if hasKey $run.real .folder }}
    {{- $context := deepCopy $run.blank }}{{ $own := deepCopy $run.blank }}{{ $given := $values }}
    {{- if .folder }}
      {{- $parent := get $contexts .parent }}{{ $given = get $parent.Values .key }}
      {{- $_ := set $parent.Values .key (unset $own "") }}{{ $_ := set $parent.Subcharts .key (unset $context "") }}
    {{- end }}
    {{- range $key, $value := $given }}{{ $_ := set $own $key $value }}{{ end }}
    {{- range $key, $value := omit (get $run.real .folder) "Template" }}{{ $_ := set $context $key $value }}{{ end }}
    {{- $_ := set (set (set $context "Values" $own) "Release" $release) "Subcharts" dict }}
    {{- $_ := set $contexts .folder $context }}
  {{- end }}{{ end }}

  {{- range $job.templates }}
    {{- $file := index $run.plan.templates (int .) }}
    {{- with get $contexts $file.folder }}
      {{- $_ := set . "Template" (dict "Name" $file.name "BasePath" $file.base) }}
      {{- $text := include $file.name . }}
      {{- if ne $text (get $run.last $file.name) }}{{ $_ := set $run.last $file.name $text }}{{ $file.index }}:{{ b64enc $text }},{{ end }}
    {{- end }}
  {{- end }}
{{- end }}`;

/** Each job has a line of its own, from this one on, so that an error's line tells which job it is from. */
const FIRST_JOB_LINE = 2;
const RESULT = 'hermes-check-result=';

export function driverFor(
  chart: Chart,
  templates: readonly TemplateFile[],
  jobs: readonly DriverJob[],
  withValues: boolean,
): string {
  const indexes = new Map(templates.map((template, index) => [template, index]));
  const plan = {
    charts: mountsOf(chart).map(({ prefix }) => ({
      folder: folderOf(prefix),
      parent: folderOf(prefix.slice(0, -1)),
      key: prefix.at(-1),
    })),
    templates: templates.map(({ file, mount }, index) => {
      const folder = folderOf(mount.prefix);
      return { index: String(index), folder, name: `${chart.name}/${file}`, base: `${chart.name}/${folder}templates` };
    }),
  };
  const lineFor = (job: DriverJob, index: number): string => {
    const edits = [...job.edits.map(stepsOf), ...job.integers.map((edit) => ({ ...stepsOf(edit), integer: true }))];
    const data = literal({ edits, templates: job.templates.map((template) => indexes.get(template)) });
    return `{{- $job${index} := include "hermes-check.variant" (list $run ${data}) }}`;
  };
  const head = `(dict "enabled" (keys $run.real) "values" ${withValues ? '(mustFromJson $run.values)' : 'dict'})`;
  const results = jobs.map((_, index) => `$job${index}`).join(' ');
  return [
    `{{- $run := dict "root" . "last" dict "plan" (mustFromJson ${literal(plan)}) }}{{ include "hermes-check.start" $run }}`,
    ...jobs.map(lineFor),
    `{{- list (print "${RESULT}" (b64enc (mustToJson ${head}))) ${results} "end" | join ";" | fail }}`,
    DEFINITIONS,
  ].join('\n');
}

function stepsOf({ prefix, path, value }: Edit): object {
  const folder = folderOf(prefix);
  return isObject(value) ? { folder, maps: path } : { folder, maps: path.slice(0, -1), key: path.at(-1), value };
}

/** Go reads a JSON string as a literal of its own, but for a byte order mark. */
function literal(data: unknown): string {
  return JSON.stringify(JSON.stringify(data)).replaceAll('\ufeff', '\\ufeff');
}

/** What Helm's error holds: the results, the job at which the chart refused, or neither. */
export function readDriver(
  failure: string,
  templates: readonly TemplateFile[],
  jobs: readonly DriverJob[],
): DriverResult | { refusedAt: number } | undefined {
  const job = Number(/hermes-check-batch\.yaml:(\d+)/.exec(failure)?.[1]) - FIRST_JOB_LINE;
  if (job >= 0 && job < jobs.length) return { refusedAt: job };
  if (job !== jobs.length || !failure.includes(RESULT) || !failure.endsWith(';end')) return undefined;

  const decoded = (text: string): string => Buffer.from(text, 'base64').toString();
  const [head = '', ...parts] = failure.slice(failure.indexOf(RESULT) + RESULT.length).split(';');
  // A template's text is sent only when it differs from the last one.
  const last = new Map<TemplateFile | undefined, string>();
  const printed = jobs.map((asked, index) => {
    for (const [at, text = ''] of (parts[index] ?? '')
      .split(',')
      .slice(0, -1)
      .map((entry) => entry.split(':')))
      last.set(templates[Number(at)], decoded(text).replaceAll('<no value>', ''));
    return new Map(asked.templates.map((template) => [template.file, last.get(template) ?? '']));
  });
  return { ...(JSON.parse(decoded(head)) as Omit<DriverResult, 'printed'>), printed };
}
