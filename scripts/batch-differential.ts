// Holds batched and sliced probes against separate runs of Helm, on a chart and values of your choice:
//   node scripts/run.mjs scripts/batch-differential.ts CHART VALUES_FILE [CHART VALUES_FILE...]
import { readFileSync } from 'node:fs';
import { createProber } from '../src/gather/probes/prober';
import { renderVariants } from '../src/sources/helm/batch/variants';
import { loadChart } from '../src/sources/helm/chart-files';
import { createRenderer } from '../src/sources/helm/renderer';
import { asObject } from '../src/util/json';
import { formatPath } from '../src/util/path';
import { changedProbe } from '../src/values/probes';
import { settingsOf, withSettings } from '../src/values/settings';
import { steadyChartOf } from '../src/values/templates/steady';
import { splitDocuments } from '../src/yaml/documents';
import { parseYaml } from '../src/yaml/parse';

/** Each costs a run of Helm. */
const KEYS_RUN_ALONE = 3;
const KEYS_SLICED = 30;

const spread = (items, count) => items.filter((_, index) => index % Math.ceil(items.length / count) === 0);
const documentsOf = (output) =>
  JSON.stringify(
    output &&
      splitDocuments(output)
        .map(({ text }) => text.trim())
        .sort(),
  );
const linesOf = (lines) => JSON.stringify(lines?.map((line) => JSON.stringify(line)).sort());

async function compare(path, valuesFile) {
  const merged = asObject(parseYaml(readFileSync(valuesFile, 'utf8'), valuesFile));
  const chart = loadChart(path);
  const settings = {
    releaseName: 'shop',
    namespace: 'team',
    isUpgrade: true,
    kubeVersion: '1.30.0',
    apiVersions: ['monitoring.coreos.com/v1'],
  };
  const renderer = createRenderer({ chart, values: { merged, layers: [], helmArgs: [] }, settings, revision: 2 });
  const probes = settingsOf(merged).map(changedProbe);
  const differing = [];

  const alone = spread(probes, KEYS_RUN_ALONE).map((probe, index) => (index % 2 ? { path: probe.path } : probe));
  const variants = alone.map((probe) => ({ values: withSettings(merged, [probe]) }));
  const batch = await renderVariants(renderer, variants, { chart: steadyChartOf(chart) });
  for (const [index, variant] of batch.entries()) {
    if (documentsOf(variant.output) !== documentsOf((await variant.alone()).output))
      differing.push(`batched ${formatPath(alone[index].path)}`);
  }

  const prober = createProber(renderer, chart, merged);
  const sliced = spread(probes, KEYS_SLICED);
  await Promise.all(
    sliced.map(async (probe) => {
      const [narrow, whole] = await Promise.all([prober.run([probe]), prober.unsliced().run([probe])]);
      if (linesOf(narrow) !== linesOf(whole)) differing.push(`sliced ${formatPath(probe.path)}`);
    }),
  );
  const verdict = prober.isRefused() ? 'does not render' : differing.join(', ') || 'the same';
  console.log(`${chart.name} ${chart.version}, ${alone.length} batched and ${sliced.length} sliced: ${verdict}`);
  if (differing.length > 0) process.exitCode = 1;
}

async function main(args) {
  for (let index = 0; index < args.length; index += 2) await compare(args[index], args[index + 1]);
}

main(process.argv.slice(2));
