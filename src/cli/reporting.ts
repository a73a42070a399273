import { writeFileSync } from 'node:fs';
import { type Command, Option } from 'commander';
import { FORMATS } from '../report';
import type { FormatOptions } from '../report/options';
import { renderFailed } from '../rules/values/render-failed';
import { onFile, readText } from '../sources/files';
import { CheckError } from '../util/errors';
import { type Baseline, baselineOf, parseBaseline } from '../verdict/baseline';
import { EXIT_CODES, FAIL_ON, type FailOn, type Judgement, type Outcome, buildReport } from '../verdict/verdict';
import { type Context, type ContextOptions, contextOf, withContextOptions } from './context';
import { type FixOptions, printsPatch, replacementsIn } from './fixing';
import { type Output, assertPlacesExist, collectOutput, writeReport } from './output';
import { showProgress } from './progress';

export interface ReportOptions extends ContextOptions, FixOptions, Omit<FormatOptions, 'color'> {
  output?: Output[];
  failOn?: FailOn;
  baseline?: string;
  writeBaseline?: string;
}

/** What the config and the flags come to. */
export interface Settings {
  readonly context: Context;
  readonly judgement: Judgement;
  /** Where the files in the report count from, if not from the current folder. */
  readonly checkout?: string;
}

/** The flags of every command that has findings. */
export function withReportOptions(command: Command): Command {
  return withContextOptions(command)
    .optionsGroup('The report:')
    .option('-o, --output <format[=file]>', `${Object.keys(FORMATS).join(', ')}; repeatable`, collectOutput)
    .addOption(new Option('--fail-on <severity>', 'the least severity that exits 1 (default: error)').choices(FAIL_ON))
    .option('--verbose', "list every finding, and the text of the chart's upgrade notes")
    .option('--show-diff', "show every object's changes, and the change behind each finding")
    .option('--baseline <file>', 'accept the findings in this file')
    .option('--write-baseline <file>', 'save the findings as a baseline, and accept them');
}

/** Runs a command's work, judges what it found, prints the report and sets the exit code. */
export async function runReport(
  command: string,
  options: ReportOptions,
  work: (context: Context, judgement: Judgement) => Promise<Outcome> | Outcome,
  { context, judgement, checkout } = settingsOf(options),
): Promise<void> {
  assertPlacesExist([...(options.output ?? []).map(({ file }) => file), options.writeBaseline]);
  const showDiff = options.showDiff ?? options.output?.some(({ format }) => format === 'html');
  const outcome = await work({ ...context, showDiff }, judgement);
  showProgress();
  const baseline = options.writeBaseline ? saveBaseline(options.writeBaseline, outcome, judgement) : judgement.baseline;
  const report = buildReport(command, outcome, { ...judgement, baseline });
  const formatting = { ...options, replacementsOf: replacementsIn(outcome, checkout) };
  writeReport(report, options.output ?? [], formatting, printsPatch(options) ? process.stderr : process.stdout);
  process.exitCode = EXIT_CODES[report.verdict];
}

/** `folder` is where the search for a config file starts. */
export function settingsOf(options: ReportOptions, folder?: string): Settings {
  const context = contextOf(options, folder);
  return { context, judgement: judgementOf(options, context) };
}

export function judgementOf(options: ReportOptions, { config, knowledge }: Context): Judgement {
  return {
    failOn: options.failOn ?? config.failOn,
    severity: config.severity,
    waivers: config.waivers,
    ignoredChanges: config.diff?.ignore,
    baseline: options.baseline === undefined ? undefined : parseBaseline(readText(options.baseline), options.baseline),
    today: knowledge.today,
  };
}

function saveBaseline(file: string, outcome: Outcome, judgement: Judgement): Baseline {
  // Every other finding waits behind this one, and would be new once the chart renders.
  const unrendered = outcome.findings.find(({ rule }) => rule === renderFailed.id);
  if (unrendered)
    throw new CheckError(`no baseline was written, since the new chart of ${unrendered.target} does not render`);
  const baseline = baselineOf(buildReport('', outcome, { ...judgement, baseline: undefined }).findings);
  const gap = buildReport('', outcome, { ...judgement, baseline }).notChecked.find((entry) => entry.blocking);
  if (gap) throw new CheckError(`no baseline was written, since ${gap.what} could not be checked: ${gap.why}`);
  onFile(file, () => writeFileSync(file, `${JSON.stringify(baseline, null, 2)}\n`));
  return baseline;
}
