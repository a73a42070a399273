import { Command, Option } from 'commander';
import { mergeReports } from '../../audit/merge';
import { readReportFile } from '../../audit/report-file';
import { FORMATS } from '../../report';
import { EXIT_CODES, FAIL_ON } from '../../verdict/verdict';
import { collectOutput, writeReport } from '../output';
import type { ReportOptions } from '../reporting';

export function mergeCommand(): Command {
  return new Command('merge')
    .summary('join JSON reports, such as the shards of an audit')
    .description('Join JSON reports into one, in any format. If they are shards, every one must be there.')
    .argument('<report...>')
    .option('-o, --output <format[=file]>', `${Object.keys(FORMATS).join(', ')}; repeatable`, collectOutput)
    .addOption(
      new Option('--fail-on <severity>', "the least severity that exits 1 (default: each report's own)").choices(
        FAIL_ON,
      ),
    )
    .option('--verbose', 'list every finding, notes included')
    .option('--show-diff', 'show the change behind each finding')
    .addHelpText('after', '\nExample:\n  hermes-check merge shard-*.json -o markdown=summary.md')
    .action((files: string[], options: ReportOptions) => {
      const report = mergeReports(files.map(readReportFile), options.failOn);
      writeReport(report, options.output ?? [], options);
      process.exitCode = EXIT_CODES[report.verdict];
    });
}
