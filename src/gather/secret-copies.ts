import { renderVariants } from '../sources/helm/batch/variants';
import type { Renderer } from '../sources/helm/renderer';
import { probeChartOf } from '../values/probe-chart';
import { secretCopiesIn, withOtherSecrets } from '../values/secret-copies';
import { parseRendered } from '../yaml/rendered';

/** What a chart made of the user's secrets, outside its Secrets. It takes one run of Helm, and none without secrets. */
export async function secretCopiesOf({
  renderer,
  output,
}: {
  renderer?: Renderer;
  output?: string;
}): Promise<string[]> {
  if (!renderer || output === undefined) return [];
  const shown = parseRendered(output);
  const values = withOtherSecrets(renderer.values.merged, shown);
  if (!values) return [];
  const [own, other] = await renderVariants(renderer, [{ values: renderer.values.merged }, { values }], {
    chart: probeChartOf(renderer.chart),
    firstIsBase: true,
  });
  // Where the chart refuses either, the common encodings are still known to redact-text.ts.
  return secretCopiesIn(shown, parseRendered(own?.output ?? ''), parseRendered(other?.output ?? ''));
}
