import { Command, Option } from 'commander';
import { type HelmRollback, checkHelmRollback } from '../../check/helm-rollback';
import type { Results } from '../../model/report';
import { connectToCluster } from '../../sources/cluster/client';
import { CheckError } from '../../util/errors';
import { type Context, withObjectsOption } from '../context';
import { withClusterOptions } from '../options/cluster';
import { withIgnoredFlags } from '../options/ignored';
import { type TargetOptions, serverSideOf } from '../options/target';
import { showProgress } from '../progress';
import { type ReportOptions, runReport, withReportOptions } from '../reporting';

interface RollbackOptions extends ReportOptions, Pick<TargetOptions, 'engine' | 'serverSide'> {
  namespace?: string;
  force?: boolean;
  forceReplace?: boolean;
  forceConflicts?: boolean;
  hooks: boolean;
  wait?: boolean;
  serverDryRun?: boolean;
}

export function rollbackCommand(): Command {
  const command = new Command('rollback')
    .summary('check what `helm rollback` would break')
    .description('Compare a release with one of its stored revisions. It takes the arguments of `helm rollback`.')
    .argument('<release>')
    .argument('[revision]', 'default: the one before the newest')
    .option('-n, --namespace <name>', "the release's namespace")
    .option('--force', 'objects are replaced, not patched')
    .option('--force-replace', "Helm 4's name for --force")
    .option('--force-conflicts', 'server-side apply takes fields from other managers')
    .option('--no-hooks', 'rollback hooks do not run')
    .option('--wait', 'the rollback fails unless the workloads get ready')
    .addOption(
      new Option('--server-side <mode>', 'whether it uses server-side apply').choices(['true', 'false', 'auto']),
    )
    .addOption(new Option('--engine <name>', 'which Helm rolls back').choices(['helm3', 'helm4']))
    .option('--server-dry-run', 'also ask the server, for admission policies and quotas; needs the right to patch')
    .addHelpText('after', '\nExample:\n  helm hermes-check rollback shop 4 -n team');
  withIgnoredFlags(command, ['--dry-run', '--recreate-pods']);
  [withClusterOptions, withObjectsOption, withReportOptions].forEach((add) => add(command));
  return command.action((release: string, revision: string | undefined, options: RollbackOptions) =>
    runReport('rollback', options, (context) => rollback(release, revisionOf(revision), options, context)),
  );
}

/** To Helm, 0 is the revision before the newest. */
function revisionOf(text = '0'): number | undefined {
  if (/^\d+$/.test(text)) return Number(text) || undefined;
  throw new CheckError(
    'the revision must be a number; to check the upgrade of a release named rollback, write `upgrade rollback CHART`',
  );
}

async function rollback(
  releaseName: string,
  revision: number | undefined,
  options: RollbackOptions,
  context: Context,
): Promise<Results> {
  showProgress(`Checking the rollback of ${releaseName}`);
  const cluster = await connectToCluster();
  const request: HelmRollback = {
    releaseName,
    revision,
    namespace: options.namespace ?? cluster.namespace,
    engineName: options.engine,
    engine: {
      serverSide: serverSideOf(options),
      replace: options.force ?? options.forceReplace,
      forceConflicts: options.forceConflicts,
      waits: options.wait,
    },
    noHooks: !options.hooks,
    serverDryRun: options.serverDryRun,
    objects: await context.objects(),
    knowledge: context.knowledge,
    featureGates: context.featureGates,
    showDiff: context.showDiff,
  };
  return checkHelmRollback(request, cluster);
}
