import type { Chart } from '../../model/chart';
import { traitsOf } from '../../model/chart-traits';
import { secretsOf } from '../../model/known-secrets';
import { redactText } from '../../model/redact-text';
import { CheckError } from '../../util/errors';
import type { JsonObject } from '../../util/json';
import { lazy, memoize } from '../../util/memoize';
import { readableWords, withoutQuotedInput } from '../../values/quotations';
import { allDefaultsOf } from '../../values/settings';
import { withFiles } from '../../yaml/chart-values';
import { cheapestFaithful } from './capabilities';
import { packChart } from './chart-archive';
import type { ClusterView } from './fake-api-server';
import { helmProgram } from './program';
import { renderOnce } from './render-cache';
import { type Rendering, type TemplateSettings, helmTemplate } from './template';
import { type ResolvedValues, valuesFile } from './user-values';

/** A chart with the user's values, ready to be rendered any number of times. */
export interface Renderer {
  readonly chart: Chart;
  readonly values: ResolvedValues;
  /** The chart comes from a release record, and had subcharts that Helm did not store. */
  readonly lacksSubcharts: boolean;
  /** Those that every render gets, such as `--no-hooks`. */
  readonly flags: readonly string[];
  /** Neither a failure nor a thrown error quotes the values. */
  render(variation?: Variation): Promise<Rendering>;
}

export interface Variation {
  /** In place of all the user's values. */
  readonly values?: JsonObject;
  /** In place of the chart. */
  readonly chart?: Chart;
  readonly flags?: readonly string[];
  /** A failure comes back with the values that it quotes, for a caller that reads it and never shows it. */
  readonly verbatim?: boolean;
}

export interface RendererInput {
  readonly chart: Chart;
  /** Where the chart lies on disk exactly as given, if anywhere. */
  readonly path?: string;
  readonly values: ResolvedValues;
  readonly settings: TemplateSettings;
  readonly revision: number;
  /** The two sides of a comparison never share a render, since they must not agree on what is random. */
  readonly isOldSide?: boolean;
  readonly flags?: readonly string[];
  readonly lacksSubcharts?: boolean;
}

export function createRenderer(input: RendererInput): Renderer {
  const { chart, path, values, revision, flags = [], lacksSubcharts = false } = input;
  const { usesRevision } = traitsOf(chart);
  const pathOf = memoize((variant: Chart): string => {
    if (usesRevision && revision !== 1) return packChart(atRevision(variant, revision));
    return variant === chart && path !== undefined ? path : packChart(variant);
  });
  const { releaseName, namespace, kubeVersion } = input.settings;
  const words = lazy(() =>
    readableWords(chart, [allDefaultsOf(chart), values.merged], [releaseName, namespace, kubeVersion]),
  );
  let plainRenders = 0;

  async function runHelm(variation: Variation): Promise<Rendering> {
    const faithful = await cheapestFaithful(
      variation.chart ?? chart,
      variation.values ?? values.merged,
      input.settings,
    );
    const valuesArgs = variation.values ? [`--values=${valuesFile(variation.values)}`] : values.helmArgs;
    const isPlain = !variation.chart && !variation.values;
    // A variation shows what the chart does. A post-renderer would hide which template did it.
    const ownFlags = flags.filter((flag) => isPlain || !flag.startsWith('--post-renderer'));
    const args = [...valuesArgs, ...ownFlags, ...(variation.flags ?? [])];
    const run = (view: ClusterView | undefined): Promise<Rendering> =>
      helmTemplate(pathOf(faithful.chart), args, { ...faithful.settings, view });
    if (!isPlain) return run(faithful.settings.view);

    // A second render by the same renderer is made to see what is random, so it does not get the first.
    const turn = [input.isOldSide, plainRenders++];
    const given = [values.merged, args.filter((arg) => !arg.startsWith('--values='))];
    return renderOnce(
      faithful.chart,
      [helmProgram(), faithful.settings, revision, given, turn],
      faithful.settings.view,
      run,
    );
  }

  return {
    chart,
    values,
    lacksSubcharts,
    flags,
    async render(variation = {}) {
      try {
        const rendering = await runHelm(variation);
        return rendering.failure === undefined || variation.verbatim
          ? rendering
          : { failure: withoutQuotedInput(rendering.failure, words()) };
      } catch (error) {
        if (!(error instanceof CheckError)) throw error;
        const message = redactText(withoutQuotedInput(error.message, words()), [
          secretsOf({ values: [values.merged] }),
        ]);
        throw error.reworded(message);
      }
    },
  };
}

/** `helm template` always says revision 1. All templates share one `.Release`, and the deepest file runs first. */
function atRevision(chart: Chart, revision: number): Chart {
  return withFiles(chart, {
    [`templates/${'z/'.repeat(24)}revision.yaml`]: `{{- $_ := set .Release "Revision" ${revision} -}}`,
  });
}
