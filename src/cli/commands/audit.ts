import { Command, InvalidArgumentError, Option } from 'commander';
import type { AuditOptions } from '../../audit/job';
import { parseShard } from '../../audit/shard';
import { STEPS } from '../../audit/versions';
import type { Shard } from '../../model/report';
import { realPathOf, repositoryOf } from '../../sources/files';
import { mergeBaseWith } from '../../sources/git-history';
import { settingsOfChange } from '../change-settings';
import { withObjectsOption } from '../context';
import { applyFix, assertFixOptions, withFixOptions } from '../fixing';
import { collect, collectList, collectPairs } from '../options/collect';
import { type TargetOptions, serverSideOf } from '../options/target';
import { showProgress } from '../progress';
import { type ReportOptions, runReport, settingsOf, withReportOptions } from '../reporting';

type Passed = 'list' | 'base' | 'to' | 'shard' | 'only' | 'exclude' | 'jobs' | 'offline' | 'helmfile';

interface Options extends ReportOptions, Pick<AuditOptions, Passed>, Pick<TargetOptions, 'serverSide'> {
  mirror?: [string, string][];
}

const EXAMPLES = `
With no mode, everything that the repo renders is scanned for deprecations.

Examples:
  hermes-check audit --base origin/main     is this pull request safe to merge?
  hermes-check audit --to latest            how far can each pin move?
  hermes-check audit --to minor --fix       move them, and carry the values along`;

export function auditCommand(): Command {
  const command = new Command('audit')
    .summary('check every Flux and Argo CD release that a repo pins')
    .description('Check every Flux, Argo CD and helmfile release that a repo pins, with no cluster.')
    .argument('[dir]', 'the repo, or a folder of it', '.')
    .optionsGroup('Modes:')
    .addOption(new Option('--list', 'list the releases and their pins; needs no network').conflicts(['base', 'to']))
    .addOption(
      new Option(
        '--base <ref>',
        'check what the working tree changes since its merge base with a git revision',
      ).conflicts('to'),
    )
    .addOption(new Option('--to <step>', 'find how far each pin can move').choices(STEPS))
    .optionsGroup('Targets:')
    .option('--only <pattern>', 'only the targets whose name holds this; * matches anything; repeatable', collect)
    .option('--exclude <path>', 'leave out what is declared below a path or glob of the repo; repeatable', collect)
    .option('--shard <i/n>', 'only the i-th of n shares of the targets; `merge` joins the reports', shardOf)
    .option('--jobs <count>', 'how many targets to check at once (default: one a core)', countOf)
    .option('--kube-version <version>', "the clusters' Kubernetes version")
    .option('-a, --api-versions <group/version[/Kind]>', 'an API that the clusters also serve; repeatable', collectList)
    .addOption(
      new Option('--server-side <mode>', 'whether Flux last applied the HelmReleases server-side').choices([
        'true',
        'false',
        'auto',
      ]),
    )
    .optionsGroup('Sources:')
    .option('--helmfile', "have your helmfile evaluate the repo's helmfiles, which can run their commands")
    .option('--offline', 'use only the cache')
    .option('--mirror <from=to>', 'fetch addresses that start with FROM from TO; repeatable', collectPairs)
    .addHelpText('after', EXAMPLES);
  return withReportOptions(withFixOptions(withObjectsOption(command))).action(
    async (folder: string, options: Options) => {
      assertFixOptions(options);
      const checkout = options.base === undefined ? undefined : repositoryOf(realPathOf(folder));
      const base = checkout && options.base && { checkout, ref: (await mergeBaseWith(checkout, options.base)).commit };
      const change = base ? await settingsOfChange(options, folder, base) : undefined;
      await runReport(
        'audit',
        options,
        async (context, judgement) => {
          const { config, knowledge, kubeVersion } = context;
          const mirrors = { ...config.mirrors, ...Object.fromEntries(options.mirror ?? []) };
          const settings: AuditOptions = {
            ...options,
            mirrors,
            serverSide: serverSideOf(options),
            knowledge,
            kubeVersion,
            apiVersions: context.apiVersions,
            featureGates: context.featureGates,
            judgement,
            showDiff: context.showDiff,
            objects: await context.objects(),
            objectsAtBase: change?.objectsAtBase,
            onProgress: showProgress,
          };
          const results = options.fix
            ? applyFix(await (await import('../../audit/fix')).fixRepo(folder, settings), options)
            : await (await import('../../audit/audit')).audit(folder, settings);
          const partial = Boolean(options.list ?? options.fix ?? options.base ?? options.only ?? options.exclude);
          return { ...results, partial };
        },
        change ?? settingsOf(options, folder),
      );
    },
  );
}

function shardOf(text: string): Shard {
  const shard = parseShard(text);
  if (!shard) throw new InvalidArgumentError('It must be I/N, such as 2/5, with I no greater than N.');
  return shard;
}

function countOf(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number above 0.');
  return Number(text);
}
