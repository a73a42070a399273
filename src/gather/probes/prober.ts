import { setImmediate } from 'node:timers/promises';
import type { Chart } from '../../model/chart';
import { traitsOf } from '../../model/chart-traits';
import { integersIn, renderVariants } from '../../sources/helm/batch/variants';
import type { Renderer } from '../../sources/helm/renderer';
import type { JsonObject } from '../../util/json';
import { once } from '../../util/memoize';
import { type BaseRender, type ChangedLine, baseRenderOf } from '../../values/output';
import { lightChartOf, mayStillVary, probeChartOf } from '../../values/probe-chart';
import type { Probe } from '../../values/probes';
import { withSettings } from '../../values/settings';
import { CRDS_FOLDER, type Slice, slicerOf, withOnlyTemplates } from '../../values/templates/slices';
import { crdFilesOf } from '../../yaml/crds-folder';

/** One chart with one set of values, ready to be probed. What is asked for at the same time shares runs of Helm. */
export interface Prober {
  readonly chart: Chart;
  readonly values: JsonObject;
  /** What changes with all these probes in place; undefined when the chart then does not render. */
  run(probes: readonly Probe[]): Promise<ChangedLine[] | undefined>;
  /** The work of running one probe, as a share of a whole render. */
  costOf(probe: Probe): number;
  /** The same, but it renders every template, and not just those that seem able to see the key. */
  unsliced(): Prober;
  /** Undefined when the chart does not render with these values. */
  baseRender(): Promise<BaseRender | undefined>;
  /** Whether the chart has refused the values themselves so far. Every probe then fails. */
  isRefused(): boolean;
}

interface Request extends Slice {
  readonly values: JsonObject;
}

/** A way to render the probes. The first that the chart accepts is kept. */
interface Setup {
  readonly chart: Chart;
  readonly integers: boolean;
}

interface Base {
  readonly render: BaseRender;
  readonly setup: Setup;
}

interface Answers {
  readonly base: Base | undefined;
  readonly outputs: readonly (string | undefined)[];
}

export function createProber(renderer: Renderer, chart: Chart, values: JsonObject): Prober {
  const slicer = slicerOf(chart, values);
  let first: Promise<Answers> | undefined;
  let waiting: { requests: Request[]; answers: Promise<Answers> } | undefined;
  let isRefused = false;

  async function render(requests: readonly Request[], setup: Setup, firstIsBase: boolean): Promise<Answers['outputs']> {
    const needs = new Set(requests.flatMap((request) => [...request.needs]));
    const options = { ...setup, chart: withOnlyTemplates(setup.chart, needs), firstIsBase };
    const renderings = await renderVariants(renderer, requests, options);
    return requests.map((request, index) =>
      renderings[index]?.output?.concat(request.files.has(CRDS_FOLDER) ? crdsInstalledBy(chart, request.values) : ''),
    );
  }

  /** The values as they are go along with the first probes: twice, if something may still be random. */
  async function renderWithBase(requests: readonly Request[]): Promise<Answers> {
    const bases = Array<Request>(mayStillVary(chart, values) ? 2 : 1).fill({ ...slicer.enabled, values });
    for (const setup of setupsFor(chart, values)) {
      const outputs = await render([...bases, ...requests], setup, true);
      const [output, again] = outputs.slice(0, bases.length);
      if (output !== undefined)
        return { base: { render: baseRenderOf(output, again), setup }, outputs: outputs.slice(bases.length) };
    }
    isRefused = true;
    return { base: undefined, outputs: [] };
  }

  async function answer(requests: readonly Request[]): Promise<Answers> {
    await setImmediate();
    waiting = undefined;
    if (!first) return (first = renderWithBase(requests));
    const { base } = await first;
    return { base, outputs: base ? await render(requests, base.setup, false) : [] };
  }

  function nextBatch(): NonNullable<typeof waiting> {
    const requests: Request[] = [];
    return (waiting ??= { requests, answers: answer(requests) });
  }

  async function changesBy(probes: readonly Probe[], slice: Slice): Promise<ChangedLine[] | undefined> {
    if (slice.files.size === 0) return [];
    const { requests, answers } = nextBatch();
    const index = requests.push({ ...slice, values: withSettings(values, probes) }) - 1;
    const { base, outputs } = await answers;
    const output = outputs[index];
    return output === undefined ? undefined : base?.render.changesIn(output, slice.files);
  }

  const known = new Map<string, Promise<ChangedLine[] | undefined>>();
  const proberWith = (sliceFor: (probes: readonly Probe[]) => Slice): Prober => ({
    chart,
    values,
    run(probes) {
      const slice = sliceFor(probes);
      const settings = probes.map(({ path, value }) => ({ path, value }));
      return once(known, JSON.stringify([settings, slice.files.size]), () => changesBy(probes, slice));
    },
    costOf: (probe) => Math.min(sliceFor([probe]).files.size / Math.max(slicer.enabled.files.size - 1, 1), 1),
    unsliced: () => proberWith(() => slicer.whole),
    baseRender: async () => (await (first ?? nextBatch().answers)).base?.render,
    isRefused: () => isRefused,
  });
  return proberWith((probes) => slicer.sliceFor(probes.map(({ path }) => path)));
}

function setupsFor(chart: Chart, values: JsonObject): Setup[] {
  // A chart may inspect what it generated, and refuse a stand-in.
  const copies = [probeChartOf(chart), ...(traitsOf(chart).usesRandomness ? [lightChartOf(chart)] : [])];
  // A number from a file is a float and one from --set an integer. A chart that compares it takes only one of them.
  const typings = integersIn(values).length > 0 ? [false, true] : [false];
  return copies.flatMap((copy) => typings.map((integers) => ({ chart: copy, integers })));
}

/** A subchart may hold nothing but `crds/`, and then only this shows that a key switches it on. */
function crdsInstalledBy(chart: Chart, values: JsonObject): string {
  return crdFilesOf(chart, values)
    .map(
      ({ path }) =>
        `---\n# Source: ${chart.name}/${CRDS_FOLDER}\nkind: CustomResourceDefinition\nmetadata:\n  name: ${path}\n`,
    )
    .join('');
}
