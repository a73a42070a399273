import { Command, InvalidArgumentError } from 'commander';
import { checkPolicy } from '../../check/policy';
import { isVersion } from '../../deprecations/versions';
import { findConfig } from '../../gather/config';
import { isFolder } from '../../sources/files';
import { collectList } from '../options/collect';
import { valuesOf } from '../options/values';
import { showProgress } from '../progress';
import { type ReportOptions, runReport, settingsOf, withReportOptions } from '../reporting';

interface PolicyOptions extends ReportOptions {
  project?: string;
  releaseVersion?: string;
  values?: string[];
}

export function policyCommand(): Command {
  const command = new Command('policy')
    .summary("hold a project's next release against its own deprecation policy")
    .description(
      'Hold two releases of a project against its own deprecation policy, and say which version bump the changes need. Each is a git revision of the repository here, or a folder.',
    )
    .argument('<old>')
    .argument('<new>')
    .option('--project <name>', 'the registry project whose policy applies (default: the one that matches)')
    .option('--release-version <version>', 'the version that <new> is to be released as', parseVersion)
    .option('-f, --values <file>', 'values to render the charts with; repeatable', collectList)
    .addHelpText(
      'after',
      '\nExamples:\n  hermes-check policy v1.5.0 v1.6.0\n  hermes-check policy v1.5.0 HEAD --release-version 1.6.0',
    );
  return withReportOptions(command).action((old: string, next: string, options: PolicyOptions) =>
    runReport(
      'policy',
      options,
      ({ config, knowledge }) => {
        showProgress(`Comparing ${old} with ${next}`);
        return checkPolicy({
          old,
          new: next,
          version: options.releaseVersion,
          config: { ...config.policy, project: options.project ?? config.policy?.project },
          values: valuesOf(options),
          knowledge,
        });
      },
      settingsOf(options, isFolder(next) && findConfig(next) ? next : '.'),
    ),
  );
}

function parseVersion(text: string): string {
  if (!isVersion(text)) throw new InvalidArgumentError('It must be a version such as 1.6.0.');
  return text;
}
