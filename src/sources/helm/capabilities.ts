import { isAddOn, namesOfApis } from '../../kubernetes/served-apis';
import type { Chart } from '../../model/chart';
import { ASKS_CLUSTER, PLAIN_API_TEST, traitsOf } from '../../model/chart-traits';
import type { JsonObject } from '../../util/json';
import { enabledPartOf } from '../../yaml/enabled-charts';
import { helmInUse } from './program';
import type { TemplateSettings } from './template';

/** The fake API server can double the time of a render, so it is left out where flags give the chart the same answers. */
export async function cheapestFaithful(
  chart: Chart,
  values: JsonObject,
  settings: TemplateSettings,
): Promise<{ chart: Chart; settings: TemplateSettings }> {
  const { view, kubeVersion } = settings;
  const { asksCluster, testedApis, testedGroupVersions } = traitsOf(chart);
  if (
    !view ||
    ASKS_CLUSTER.test(JSON.stringify(values).replaceAll('\\', '')) ||
    (asksCluster && traitsOf(enabledPartOf(chart, values)).asksCluster) ||
    // Helm 3 drops a vendor's suffix from --kube-version, and charts' version tests turn on it.
    (/[-+]/.test(kubeVersion) && (await helmInUse()) === 'helm3')
  )
    return { chart, settings };

  const served = new Set(namesOfApis(view.apis));
  // Flags can only add, and on its own Helm claims every group version that Kubernetes ever had.
  const claimed = testedApis.filter(
    (name) => !served.has(name) && name.split('/').length <= 2 && !isAddOn({ apiVersion: name }),
  );
  const kinds = [...served].filter((name) => testedGroupVersions.some((tested) => name.startsWith(`${tested}/`)));
  const apiVersions = [...testedApis.filter((name) => served.has(name)), ...kinds];
  return {
    chart: claimed.length > 0 ? failingTestsFor(chart, new Set(claimed)) : chart,
    settings: { ...settings, view: undefined, apiVersions },
  };
}

/** The chart with its tests for these APIs in capitals, which no API matches. Positions in errors stay as they are. */
function failingTestsFor(chart: Chart, apis: ReadonlySet<string>): Chart {
  const files = [...chart.files].map(([path, bytes]): [string, Uint8Array] => {
    const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    if (path.startsWith('crds/') || !buffer.includes('APIVersions.Has')) return [path, bytes];
    const text = buffer
      .toString('latin1')
      .replace(PLAIN_API_TEST, (test, name: string) =>
        apis.has(name) ? test.replace(`"${name}"`, `"${name.toUpperCase()}"`) : test,
      );
    return [path, Buffer.from(text, 'latin1')];
  });
  return {
    ...chart,
    files: new Map(files),
    subcharts: chart.subcharts.map((subchart) => failingTestsFor(subchart, apis)),
  };
}
