import { setTimeout as sleep } from 'node:timers/promises';
import { Command, InvalidArgumentError, Option } from 'commander';
import { type PluginSettings, readPluginSettings } from '../../declarations/argocd/plugin';
import { pluginAdvice } from '../../gates/advice';
import { type Invocation, readInvocation } from '../../gates/argocd/invocation';
import { checkInvocation, generateManifests } from '../../gates/argocd/plugin';
import { type Decision, decide, parseFloor } from '../../gates/decision';
import { describeChange, failureMessage, verdictMessage } from '../../gates/message';
import { findConfig } from '../../gather/config';
import { Sources } from '../../sources/cache';
import { scratchFolder } from '../../sources/scratch';
import { CheckError, messageOf } from '../../util/errors';
import { EXIT_CODES, FAIL_ON, type FailOn, type Outcome } from '../../verdict/verdict';
import { type Context, contextOf } from '../context';
import { judgementOf } from '../reporting';

/** The operator's settings. An app can set only variables that start with ARGOCD_ENV_ or PARAM_, so none of these. */
interface SidecarOptions {
  floor?: string[];
  warnOnly: 'true' | 'false';
  withoutBaseline: 'block' | 'pass';
  deadline: number;
  config?: string;
  argocdNamespace?: string;
  destinations?: string;
}

interface Run {
  readonly invocation: Invocation;
  readonly options: SidecarOptions;
  readonly operator: Context;
  readonly sources: Sources;
  /** Rejects when the time is up. */
  readonly deadline: Promise<never>;
}

export function argocdCommand(): Command {
  const generate = new Command('generate').description(
    "Render an app's source and check it against what is deployed. It prints the manifests, or why it blocks. Argo CD runs it, in the app's folder.",
  );
  const options = [
    new Option('--floor <names>', 'severities, effects or rules that block whatever an app says').argParser(parseFloor),
    new Option('--warn-only <boolean>', 'for apps that do not say').choices(['true', 'false']).default('false'),
    new Option('--without-baseline <action>', 'when what is deployed cannot be read')
      .choices(['block', 'pass'])
      .default('block'),
    new Option('--deadline <seconds>', "when to give up; keep it below Argo CD's own")
      .argParser(parseSeconds)
      .default(45),
    new Option('--config <file>', "the operator's config, for every app"),
    new Option('--argocd-namespace <name>', "where Argo CD runs (default: the pod's namespace, or argocd)"),
    new Option('--destinations <file>', 'a kubeconfig with a context for each remote destination'),
  ];
  for (const option of options)
    generate.addOption(option.env(`HERMES_CHECK_${option.name().toUpperCase().replaceAll('-', '_')}`));
  generate.addHelpText('after', '\nExample:\n  hermes-check argocd generate --floor data-loss');
  return new Command('argocd')
    .description('the Argo CD config-management plugin')
    .addCommand(generate.action(runPlugin));
}

async function runPlugin(options: SidecarOptions): Promise<void> {
  const invocation = readInvocation(process.env, process.cwd());
  // A source that never answers must leave time to fall back on the live objects.
  process.env.HERMES_CHECK_TIMEOUT ??= String(options.deadline / 2);
  const subject = describeChange(invocation.app.name, invocation.revision);
  try {
    const operator = contextOf({ config: options.config }, scratchFolder());
    const sources = new Sources({ mirrors: operator.config.mirrors });
    const run = { invocation, options, operator, sources, deadline: expireAfter(options.deadline) };
    const generating = Promise.race([generateManifests(invocation, sources), run.deadline]);
    const [manifests, decision] = await Promise.all([generating, judge(run)]);
    const advice = pluginAdvice(invocation.fromGit ? invocation.folder : undefined);
    const message = verdictMessage(decision, { subject, advice });
    if (decision.blocked) finish(EXIT_CODES[decision.report.verdict], message);
    else finish(EXIT_CODES.pass, message, manifests);
  } catch (error) {
    finish(EXIT_CODES.incomplete, failureMessage(subject, messageOf(error)));
  }
}

/** A check that fails or runs out of time is a gap, which warn-only lets pass. */
async function judge(run: Run): Promise<Decision> {
  const { invocation, options, operator } = run;
  const settings = readPluginSettings(invocation.source, invocation.app);
  const operatorsJudgement = judgementOf({}, operator);
  const policy = {
    judgement: operatorsJudgement,
    warnOnly: settings.warnOnly ?? options.warnOnly === 'true',
    floor: options.floor?.length ? { names: options.floor, judgement: operatorsJudgement } : undefined,
  };
  const failOn = failOnOf(settings);
  try {
    const team = teamContext(invocation, operator);
    // Registries, targets and objects can hide a finding, so under a floor only the operator's count.
    const outcome = await Promise.race([check(run, policy.floor ? operator : team), run.deadline]);
    return decide('argocd', outcome, { ...policy, judgement: judgementOf({ failOn }, team) });
  } catch (error) {
    const notChecked = [{ what: 'this revision', why: messageOf(error) }];
    return decide('argocd', { targets: [], findings: [], notChecked, secrets: [], partial: true }, policy);
  }
}

async function check({ invocation, options, sources }: Run, context: Context): Promise<Outcome> {
  const setting = {
    sources,
    argoNamespace: options.argocdNamespace,
    destinations: options.destinations,
    passesWithoutBaseline: options.withoutBaseline === 'pass',
  };
  return checkInvocation(invocation, setting, {
    knowledge: context.knowledge,
    featureGates: context.featureGates,
    objects: await context.objects(),
  });
}

/** The repo's config, on top of the operator's. */
function teamContext({ fromGit, folder }: Invocation, operator: Context): Context {
  const file = fromGit ? findConfig(folder.path, folder.root) : undefined;
  if (!file) return operator;
  const { registries, objects, targets = {} } = operator.config;
  const team = contextOf({ config: file, registry: registries, objects, target: Object.entries(targets) });
  const config = {
    failOn: team.config.failOn ?? operator.config.failOn,
    severity: { ...operator.config.severity, ...team.config.severity },
    waivers: [...(operator.config.waivers ?? []), ...(team.config.waivers ?? [])],
  };
  return { ...team, config };
}

function failOnOf({ failOn }: PluginSettings): FailOn | undefined {
  const known = FAIL_ON.find((each) => each === failOn);
  if (failOn === undefined || known) return known;
  throw new CheckError(`the plugin parameter fail-on must be one of ${FAIL_ON.join(', ')}`);
}

/** Past its own deadline Argo CD shows nothing of the reason. The time counts from the start of the process. */
async function expireAfter(seconds: number): Promise<never> {
  await sleep(Math.max(seconds - process.uptime(), 0) * 1000);
  throw new CheckError(`no answer within ${seconds} s; HERMES_CHECK_DEADLINE allows more`);
}

/** Exits once all is written, which also ends the work that the deadline cut short. */
function finish(code: number, message: string, manifests = ''): void {
  process.stderr.write(message, () =>
    process.stdout.write(manifests, (error) => process.exit(error ? EXIT_CODES.incomplete : code)),
  );
}

function parseSeconds(text: string): number {
  if (!(Number(text) > 0 && Number(text) <= 3600))
    throw new InvalidArgumentError('It must be a number of seconds, up to 3600.');
  return Number(text);
}
