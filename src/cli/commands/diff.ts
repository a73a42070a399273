import { Command } from 'commander';
import { checkUpgrade } from '../../check/upgrade';
import { fixUpgrade } from '../../fix/upgrade';
import { readOperand } from '../../gather/operand';
import { readAhead } from '../../gather/sides';
import { type Engine, engineOf } from '../../model/engine';
import type { Results } from '../../model/report';
import type { CheckRequest, Side } from '../../model/request';
import { STDIN } from '../../sources/files';
import { helmInUse } from '../../sources/helm/program';
import { MissingProgram } from '../../sources/process';
import { CheckError } from '../../util/errors';
import { withChartFolder } from '../ci';
import { type Context, withObjectsOption } from '../context';
import { applyFix, assertFixOptions, withFixOptions } from '../fixing';
import { type ChartOptions, pullFlagsOf, renderFlagsOf, withChartOptions } from '../options/chart';
import { collectList } from '../options/collect';
import { type TargetOptions, serverSideOf, withTargetOptions } from '../options/target';
import { type ValuesOptions, valuesOf, withValuesOptions } from '../options/values';
import { showProgress } from '../progress';
import { type ReportOptions, runReport, withReportOptions } from '../reporting';

interface DiffOptions extends ReportOptions, ValuesOptions, ChartOptions, TargetOptions {
  release: string;
  namespace?: string;
  oldValues?: string[];
  oldVersion?: string;
  skipCrds?: boolean;
  takeOwnership?: boolean;
}

export function diffCommand(): Command {
  const command = new Command('diff')
    .summary('compare two charts or sets of manifests, with no cluster')
    .description(
      'Compare two charts (folder, archive, repo/name, oci://), kustomizations, or manifest files or folders. - is stdin.',
    )
    .argument('<old>')
    .argument('<new>')
    .option('--release <name>', 'the release name to render with', 'release')
    .option('-n, --namespace <name>', 'the namespace to render with (default: $HELM_NAMESPACE, or "default")')
    .option('--old-values <file>', "the old side's values, in place of -f and --set; repeatable", collectList)
    .option('--old-version <version>', 'the version of the old chart to pull')
    .option('--skip-crds', "leave out the charts' crds/ folders")
    .option('--take-ownership', 'as in Helm: existing objects are adopted')
    .addHelpText(
      'after',
      '\nExample:\n  hermes-check diff repo/shop repo/shop --old-version 1.4.0 --version 2.0.0 -f values.yaml --objects manifests/',
    );
  [
    withValuesOptions,
    withChartOptions,
    withTargetOptions,
    withObjectsOption,
    withFixOptions,
    withReportOptions,
  ].forEach((add) => add(command));
  return command.action((old: string, next: string, options: DiffOptions) =>
    runReport('diff', options, (context) => diff(old, next, options, context)),
  );
}

async function diff(oldOperand: string, newOperand: string, options: DiffOptions, context: Context): Promise<Results> {
  if (oldOperand === STDIN && newOperand === STDIN) throw new CheckError('only one side can come from stdin');
  assertFixOptions(options);
  const values = valuesOf(options);
  const source = { repo: options.repo, pullFlags: pullFlagsOf(options) };
  const rendering = { skipCrds: options.skipCrds, helmFlags: renderFlagsOf(options) };
  showProgress(`Comparing ${oldOperand} with ${newOperand}`);
  const [old, next, engine] = await Promise.all([
    readOperand(
      { ...source, chart: oldOperand, version: options.oldVersion },
      { ...rendering, values: options.oldValues ? valuesOf({ values: options.oldValues }) : values },
    ).then(readAhead),
    readOperand({ ...source, chart: newOperand, version: options.version }, { ...rendering, values }).then(readAhead),
    engineFrom(options),
  ]);
  if (values.length > 0 && !isChart(old) && !isChart(next))
    throw new CheckError('values were given, but neither side is a chart');
  const request: CheckRequest = {
    target: options.release,
    releaseName: options.release,
    namespace: options.namespace ?? (process.env.HELM_NAMESPACE || 'default'),
    old,
    new: next,
    // Under Flux, what is no chart is applied by a Kustomization.
    engine: engine.name === 'flux' && !isChart(next) ? { ...engine, helmRelease: false } : engine,
    kubeVersion: context.kubeVersion,
    apiVersions: context.apiVersions,
    featureGates: context.featureGates,
    objects: await context.objects(),
    knowledge: context.knowledge,
    showDiff: context.showDiff,
  };
  const results = options.fix ? applyFix(await fixUpgrade(request), options) : await checkUpgrade(request);
  return withChartFolder(results, newOperand, options);
}

function isChart(side: Side): boolean {
  return side.kind === 'chart';
}

async function engineFrom(options: DiffOptions): Promise<Engine> {
  // Manifests need no Helm, and a chart will say that it is missing.
  const newestIfMissing = (error: unknown): 'helm4' => {
    if (error instanceof MissingProgram) return 'helm4';
    throw error;
  };
  const name = options.engine ?? (await helmInUse().catch(newestIfMissing));
  return engineOf(name, { serverSide: serverSideOf(options), takeOwnership: options.takeOwnership });
}
