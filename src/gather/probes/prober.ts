import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import type { Chart } from '../../model/chart';
import { traitsOf } from '../../model/chart-traits';
import { RenderRefused } from '../../sources/helm/refusal';
import type { Renderer } from '../../sources/helm/renderer';
import type { JsonObject } from '../../util/json';
import { scalarsOf } from '../../util/path';
import { type BaseRender, type ChangedLine, baseRenderOf } from '../../values/output';
import { probeChartOf } from '../../values/probe-chart';
import type { Probe } from '../../values/probes';
import { withSettings } from '../../values/settings';
import { crdFilesOf } from '../../yaml/crds-folder';

/** One chart with one set of values, ready to be probed. */
export interface Prober {
  readonly chart: Chart;
  readonly values: JsonObject;
  readonly baseRender: BaseRender;
  /** What changes with all these probes in place; undefined when the chart then does not render. */
  run(probes: readonly Probe[]): Promise<ChangedLine[] | undefined>;
}

/** All probes of a process queue here, one a core. */
const inTurn = pLimit(availableParallelism());

/** Undefined when the chart does not render with these values. */
export async function createProber(renderer: Renderer, chart: Chart, values: JsonObject): Promise<Prober | undefined> {
  // A number from a file is a float and one from --set an integer. A chart that compares it takes only one of them.
  const typings = integerFlags(values).length > 0 ? [() => [], integerFlags] : [() => []];
  for (const flagsFor of typings) {
    const render = (variant: JsonObject): Promise<string | undefined> =>
      inTurn(() => outputOf(renderer, chart, variant, flagsFor(variant)));
    const mayBeRandom = traitsOf(chart).usesRandomness || JSON.stringify(values).includes('{{');
    const [output, again] = await Promise.all([render(values), mayBeRandom ? render(values) : undefined]);
    if (output !== undefined) return proberOf(chart, values, baseRenderOf(output, again), render);
  }
  return undefined;
}

function proberOf(
  chart: Chart,
  values: JsonObject,
  baseRender: BaseRender,
  render: (values: JsonObject) => Promise<string | undefined>,
): Prober {
  const known = new Map<string, Promise<ChangedLine[] | undefined>>();
  const changesBy = async (probes: readonly Probe[]): Promise<ChangedLine[] | undefined> => {
    const output = await render(withSettings(values, probes));
    return output === undefined ? undefined : baseRender.changesIn(output);
  };
  return {
    chart,
    values,
    baseRender,
    run(probes) {
      const id = JSON.stringify(probes);
      const changes = known.get(id) ?? changesBy(probes);
      known.set(id, changes);
      return changes;
    },
  };
}

async function outputOf(
  renderer: Renderer,
  chart: Chart,
  values: JsonObject,
  flags: readonly string[],
): Promise<string | undefined> {
  try {
    const { output } = await renderer.render({ chart: probeChartOf(chart), values, flags });
    return output && output + crdsInstalledBy(chart, values);
  } catch (error) {
    // A probe can make Helm refuse in ways that no real values do. A Helm that hangs or dies ends the check.
    if (error instanceof RenderRefused) return undefined;
    throw error;
  }
}

/** A subchart may hold nothing but `crds/`, and then only this shows that a key switches it on. */
function crdsInstalledBy(chart: Chart, values: JsonObject): string {
  return crdFilesOf(chart, values)
    .map(({ path }) => `---\nkind: CustomResourceDefinition\nmetadata:\n  name: ${path}\n`)
    .join('');
}

function integerFlags(values: JsonObject): string[] {
  return [...scalarsOf(values)].flatMap(([path, value]) => {
    const isPlain = path.every((step) => typeof step === 'string' && /^[\w-]+$/.test(step));
    return isPlain && typeof value === 'number' && Number.isSafeInteger(value)
      ? [`--set=${path.join('.')}=${value}`]
      : [];
  });
}
