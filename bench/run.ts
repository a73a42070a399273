// npm run bench -- OLD_CHART NEW_CHART [--bump OLD,NEW,VALUES]... [--only TEXT] [--rounds N]. docs/performance.md has the method.
import { basename, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { installConda, pathWithTools } from '../scripts/tools.mjs';
import { startHelmRepository } from '../test/support/chart-servers';
import { removeTemporaryFolders } from '../test/support/files';
import { fleet } from './fleet';
import * as generated from './generated';
import { sideBySide } from './measure';
import * as realChart from './real-chart';

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    bump: { type: 'string', multiple: true, default: [] },
    only: { type: 'string', default: '' },
    rounds: { type: 'string', default: '5' },
  },
});
const charts = positionals.map((path) => resolve(path));

const tenfold = (make, usual) => async () => ({ work: await make(usual * 10), against: await make(usual) });

async function audits(work, against) {
  const { url, stop } = await startHelmRepository(generated.shopCharts());
  return { work: await generated.releases(...work, url), against: await generated.releases(...against, url), stop };
}

async function fleets() {
  const { url, stop } = await startHelmRepository(generated.shopCharts());
  return { work: await fleet(1000, url), against: await fleet(100, url), stop };
}

const bumps = options.bump.map((paths) => {
  const [old, next, values] = paths.split(',').map((path) => resolve(path));
  return [
    `\`diff\` with real values, from ${basename(old)}, against two renders`,
    () => realChart.diffWithOwnersValues(old, next, values),
  ];
});

const COMPARISONS = {
  ...Object.fromEntries(bumps),
  '`diff`, against two renders': () => realChart.diff(...charts),
  '`upgrade`, against a server dry run': () => realChart.upgrade(...charts),
  '`diff` with 100 values, against two renders': () => realChart.diffWithValues(...charts),
  '`diff --fix` of 300 lines of values, against two renders': () => realChart.fixValues(...charts),
  '`audit --base`, 1 of 500 releases changed, against all': () => audits([500, 1], [500, 500]),
  'CPU for 100 bumps in 1,000 releases, against 10 in 100': fleets,
  '2,000 objects, against 200': tenfold(generated.objects, 200),
  '20,000 CRD fields, against 2,000': tenfold(generated.crdFields, 2000),
  '1,000 values keys, against 100': tenfold(generated.valuesKeys, 100),
  '2,000 RBAC rules, against 200': tenfold(generated.rbacRules, 200),
  '5,000 files, against 500': tenfold(generated.files, 500),
  '200 changed releases, against 20': () => audits([200, 200], [20, 20]),
};

async function main() {
  if (charts.length !== 2) throw new Error('give the folders of kube-prometheus-stack 87.21.0 and 88.0.0');
  ['helm4', 'kubernetes', 'kustomize'].forEach((name) => installConda(name));
  process.env.PATH = pathWithTools();
  console.log('| Work | Time | Against | Ratio | Peak memory | Memory ratio |\n|---|---|---|---|---|---|');
  for (const [name, prepare] of Object.entries(COMPARISONS).filter(([title]) => title.includes(options.only))) {
    const { work, against, stop } = await prepare();
    const [ours, theirs] = await sideBySide(work, against, Number(options.rounds)).finally(stop);
    const memoryRatio = theirs.megabytes ? `${(ours.megabytes / theirs.megabytes).toFixed(1)}x` : '';
    const times = [ours, theirs].map(({ seconds }) => `${seconds.toFixed(2)} s`);
    console.log(
      `| ${[name, ...times, `${(ours.seconds / theirs.seconds).toFixed(2)}x`, `${Math.round(ours.megabytes)} MB`, memoryRatio].join(' | ')} |`,
    );
  }
}

main().finally(removeTemporaryFolders);
