import { Command } from 'commander';
import { type HelmUpgrade, checkHelmUpgrade } from '../../check/helm-upgrade';
import { fixHelmUpgrade } from '../../fix/upgrade';
import { findDeployedChart, withUpdatedDependencies } from '../../gather/upgrade-charts';
import type { Results } from '../../model/report';
import { connectToCluster } from '../../sources/cluster/client';
import { fetchChart } from '../../sources/helm/fetch';
import type { ValuesMode } from '../../sources/helm/reuse-values';
import { withChartFolder } from '../ci';
import { type Context, withObjectsOption } from '../context';
import { applyFix, withFixOptions } from '../fixing';
import { type ChartOptions, pullFlagsOf, renderFlagsOf, withChartOptions } from '../options/chart';
import { withClusterOptions } from '../options/cluster';
import { withIgnoredFlags } from '../options/ignored';
import { type TargetOptions, serverSideOf, withTargetOptions } from '../options/target';
import { type ValuesOptions, valuesOf, withValuesOptions } from '../options/values';
import { showProgress } from '../progress';
import { type ReportOptions, runReport, withReportOptions } from '../reporting';

interface UpgradeOptions extends ReportOptions, ValuesOptions, ChartOptions, TargetOptions {
  namespace?: string;
  install?: boolean;
  reuseValues?: boolean;
  resetValues?: boolean;
  resetThenReuseValues?: boolean;
  takeOwnership?: boolean;
  force?: boolean;
  forceReplace?: boolean;
  forceConflicts?: boolean;
  wait?: boolean;
  atomic?: boolean;
  rollbackOnFailure?: boolean;
  skipCrds?: boolean;
  hooks: boolean;
  dependencyUpdate?: boolean;
  oldChart?: string;
  serverDryRun?: boolean;
}

const WITHOUT_EFFECT = [
  '--create-namespace',
  '--description <text>',
  '--disable-openapi-validation',
  '--hide-notes',
  '--hide-secret',
  '-l, --labels <labels>',
  '--render-subchart-notes',
];

export function upgradeCommand(): Command {
  const command = new Command('upgrade')
    .summary('check what `helm upgrade` would break (the default command)')
    .description(
      'Compare a deployed release with a chart. It takes the arguments of `helm upgrade`, and never writes to the cluster.',
    )
    .argument('<release>')
    .argument('<chart>')
    .option('-n, --namespace <name>', "the release's namespace")
    .option('-i, --install', 'check an install if the release does not exist')
    .option('--reuse-values', "merge with the release's values, and keep the old chart's defaults")
    .option('--reset-values', "drop the release's values")
    .option('--reset-then-reuse-values', "merge with the release's values, on the new chart's defaults")
    .option('--take-ownership', 'existing objects are adopted')
    .option('--force', 'objects are replaced, not patched')
    .option('--force-replace', "Helm 4's name for --force")
    .option('--force-conflicts', 'server-side apply takes fields from other managers')
    .option('--wait', 'the upgrade fails unless the workloads get ready')
    .option('--atomic', 'as --wait, and a failed upgrade is rolled back')
    .option('--rollback-on-failure', "Helm 4's name for --atomic")
    .option('--skip-crds', 'an install leaves out crds/')
    .option('--no-hooks', 'hooks do not run')
    .option('--dependency-update', "fetch the chart's dependencies first, into a copy")
    .option(
      '--old-chart <chart>',
      "the deployed chart, for its subcharts' values (default: from where the new chart came from)",
    )
    .option('--server-dry-run', 'also ask the server, for admission policies and quotas; needs the right to patch')
    .addHelpText('after', '\nExample:\n  helm hermes-check shop repo/shop -n team --version 2.0.0 -f values.yaml');
  withIgnoredFlags(command, WITHOUT_EFFECT);
  [
    withValuesOptions,
    withChartOptions,
    withTargetOptions,
    withClusterOptions,
    withObjectsOption,
    withFixOptions,
    withReportOptions,
  ].forEach((add) => add(command));
  return command.action((release: string, chart: string, options: UpgradeOptions) =>
    runReport('upgrade', options, (context) => upgrade(release, chart, options, context)),
  );
}

async function upgrade(
  releaseName: string,
  chart: string,
  options: UpgradeOptions,
  context: Context,
): Promise<Results> {
  showProgress(`Checking the upgrade of ${releaseName}`);
  const reference = { chart, version: options.version, repo: options.repo, pullFlags: pullFlagsOf(options) };
  const [fetched, cluster] = await Promise.all([fetchChart(reference), connectToCluster()]);
  const { oldChart, dependencyUpdate = false } = options;
  const path = dependencyUpdate ? await withUpdatedDependencies(fetched, reference) : fetched;
  const rollsBack = options.atomic ?? options.rollbackOnFailure;
  const request: HelmUpgrade = {
    releaseName,
    namespace: options.namespace ?? cluster.namespace,
    chart: {
      kind: 'chart',
      path,
      values: valuesOf(options),
      helmFlags: renderFlagsOf(options),
    },
    oldChart: (version, release) =>
      oldChart === undefined
        ? findDeployedChart(release, { reference, path, fetchesDependencies: dependencyUpdate })
        : fetchChart({ ...reference, chart: oldChart, version }),
    valuesMode: valuesModeOf(options),
    install: options.install,
    skipCrds: options.skipCrds,
    engineName: options.engine,
    engine: {
      serverSide: serverSideOf(options),
      takeOwnership: options.takeOwnership,
      replace: options.force ?? options.forceReplace,
      forceConflicts: options.forceConflicts,
      waits: options.wait ?? rollsBack,
      rollsBack,
    },
    noHooks: !options.hooks,
    serverDryRun: options.serverDryRun,
    kubeVersion: options.kubeVersion,
    apiVersions: context.apiVersions,
    featureGates: context.featureGates,
    objects: await context.objects(),
    knowledge: context.knowledge,
    showDiff: context.showDiff,
  };
  const results = options.fix
    ? applyFix(await fixHelmUpgrade(request, cluster), options)
    : await checkHelmUpgrade(request, cluster);
  return withChartFolder(results, chart, options);
}

function valuesModeOf({ resetValues, reuseValues, resetThenReuseValues }: UpgradeOptions): ValuesMode {
  if (resetValues) return 'reset';
  if (reuseValues) return 'reuse';
  return resetThenReuseValues ? 'reset-then-reuse' : 'default';
}
