import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import type { Chart } from '../../../model/chart';
import { unique } from '../../../util/collections';
import { type JsonObject, isObject } from '../../../util/json';
import { lazy, once } from '../../../util/memoize';
import { type FieldPath, scalarsOf, valueAt } from '../../../util/path';
import { mountsOf, withSettings } from '../../../values/settings';
import { type TemplateFile, folderOf, templateFilesOf } from '../../../values/templates/files';
import { withFiles } from '../../../yaml/chart-values';
import { RenderRefused } from '../refusal';
import type { Renderer, Variation } from '../renderer';
import type { Rendering } from '../template';
import { DRIVER_PATH, type DriverJob, type DriverResult, driverFor, readDriver } from './driver';
import { editsOf, groupsOf, sharedBy, withGlobals } from './groups';
import { documentsIn, isReadable } from './manifests';
import { hasSchemas, refusedBySchemas, withoutSchemas } from './schemas';

export interface Variant {
  /** In place of all the user's values. */
  readonly values: JsonObject;
  /** The templates whose output is wanted, by `TemplateFile.file`; by default, all. The output may hold others. */
  readonly files?: ReadonlySet<string>;
}

export interface VariantRendering {
  /** The documents that `helm template` would print, in another order. Undefined when the chart refuses the values. */
  readonly output?: string;
  /** The variant in a run of Helm of its own, which gives the reason for a refusal. */
  readonly alone: () => Promise<Rendering>;
}

export interface BatchOptions {
  /** In place of the renderer's chart. */
  readonly chart?: Chart;
  /** Whole numbers are integers, as from `--set`. From a file they are floats. */
  readonly integers?: boolean;
  /** The others are small changes to the first variant. It is expected to render; if it does not, none is tried. */
  readonly firstIsBase?: boolean;
}

/** All such runs of a process queue here, one a core. */
const inTurn = pLimit(availableParallelism());

/** The work of one run, in renders of the whole chart. More would leave other cores idle, and risk the time limit. */
const RUN_SIZE = 32;
/** The share of a whole render that a variant costs before any template runs. */
const LEAST_WORK = 0.1;

interface Job extends Variant, VariantRendering {
  readonly templates: readonly TemplateFile[];
  output?: string;
}

/** Renders a chart with many sets of values, in as few runs of Helm as give what separate runs would. */
export async function renderVariants(
  renderer: Renderer,
  variants: readonly Variant[],
  { chart = renderer.chart, integers = false, firstIsBase = false }: BatchOptions = {},
): Promise<VariantRendering[]> {
  const render = (variation: Variation): Promise<Rendering> =>
    inTurn(() => renderer.render(variation)).catch((error: unknown) => {
      if (error instanceof RenderRefused) return { failure: error.message };
      throw error;
    });
  const running = templateFilesOf(chart).filter(({ runs }) => runs);
  const jobs = variants.map(({ values, files }): Job => {
    const flags = (): string[] =>
      (integers ? integersIn(values) : []).map(([path, value]) => `--set=${path.join('.')}=${value}`);
    const templates = running.filter(({ file }) => files?.has(file) ?? true);
    return { values, templates, alone: lazy(() => render({ chart, values, flags: flags() })) };
  });
  const base = firstIsBase ? jobs[0] : undefined;
  const readable = new Map<string, boolean>();
  let isBaseRefused = false;

  async function oneByOne(group: readonly Job[]): Promise<void> {
    if (base && group.includes(base)) isBaseRefused = (await base.alone()).output === undefined;
    if (!isBaseRefused) await Promise.all(group.map(async (job) => (job.output = (await job.alone()).output)));
  }

  /** A refusal ends a run, so it starts again without that variant. `passed` have got through once, and go last. */
  async function together(untried: readonly Job[], passed: readonly Job[] = []): Promise<void> {
    const group = [...untried, ...passed];
    if (group.length === 0 || isBaseRefused) return;
    const shared = group.map(({ values }) => values).reduce(sharedBy);
    const planned = group.map(({ values, templates }): DriverJob => {
      const typed = (integers ? integersIn(values) : []).flatMap(([path, value]) => withGlobals(chart, path, value));
      return { templates, edits: editsOf(chart, shared, values), integers: typed };
    });
    const templates = unique(group.flatMap((job) => job.templates));
    const driver = driverFor(chart, templates, planned, hasSchemas(chart));
    const { failure = '' } = await render({
      chart: withFiles(withoutSchemas(chart), { [DRIVER_PATH]: driver }),
      values: shared,
      verbatim: true,
    });
    const result = readDriver(failure, templates, planned);
    if (!result) return oneByOne(group);
    if ('printed' in result) return accept(group, planned, result);

    const at = result.refusedAt;
    if (group[at] === base || at >= untried.length) return oneByOne(group);
    const [rest, good] = [untried.slice(at + 1), [...passed, ...untried.slice(0, at)]];
    const half = rest.length > 8 ? rest.length >> 1 : 0;
    await Promise.all([together(rest.slice(0, half)), together(rest.slice(half), good)]);
  }

  async function accept(group: readonly Job[], planned: readonly DriverJob[], result: DriverResult): Promise<void> {
    const mergedBy = ({ edits }: DriverJob): JsonObject =>
      withSettings(
        result.values,
        edits.filter(
          ({ prefix, path, value }) =>
            result.enabled.includes(folderOf(prefix)) && !(isObject(value) && isObject(valueAt(result.values, path))),
        ),
      );
    const refused = hasSchemas(chart)
      ? await refusedBySchemas(chart, result.enabled, planned.map(mergedBy), (checker, values) =>
          render({ chart: checker, values, verbatim: true }),
        )
      : new Set();
    if (!refused) return oneByOne(group);

    const documentsAt = (index: number): [string, string][] =>
      [...(result.printed[index] ?? [])].flatMap(([file, text]) =>
        documentsIn(file, text, renderer.flags).map((document): [string, string] => [file, document]),
      );
    if (base) for (const [, document] of documentsAt(group.indexOf(base))) readable.set(document, true);
    for (const [index, job] of group.entries()) {
      const documents = documentsAt(index);
      if (!refused.has(index) && documents.every(([, text]) => once(readable, text, () => isReadable(text))))
        job.output = documents.map(([file, text]) => `---\n# Source: ${chart.name}/${file}\n${text}\n`).join('');
    }
  }

  const runs = groupsOf(chart, jobs).flatMap((group) => inRuns(group, running.length));
  await Promise.all(runs.map((group) => (canBatch(chart) ? together(group) : oneByOne(group))));
  return jobs.map(({ output, alone }) => ({ output, alone }));
}

/** Helm's choice between two subcharts of one name depends on their versions. */
function canBatch(chart: Chart): boolean {
  const folders = mountsOf(chart).map(({ prefix }) => folderOf(prefix));
  return unique(folders).length === folders.length;
}

function inRuns(group: readonly Job[], templateCount: number): Job[][] {
  const work = group.reduce(
    (sum, { templates }) => sum + Math.max(templates.length / (templateCount || 1), LEAST_WORK),
    0,
  );
  const size = Math.ceil(group.length / Math.ceil(work / RUN_SIZE));
  return Array.from({ length: Math.ceil(group.length / size) }, (_, index) =>
    group.slice(index * size, (index + 1) * size),
  );
}

/** The whole numbers that `--set` could have given. */
export function integersIn(values: JsonObject): [FieldPath, number][] {
  return scalarsOf(values).flatMap(([path, value]): [FieldPath, number][] => {
    const isPlain = path.every((step) => typeof step === 'string' && /^[\w-]+$/.test(step));
    return isPlain && typeof value === 'number' && Number.isSafeInteger(value) ? [[path, value]] : [];
  });
}
