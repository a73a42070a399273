import { existsSync, writeFileSync } from 'node:fs';
import { Command, InvalidArgumentError, Option } from 'commander';
import { applicationGate } from '../../gates/argocd/hook';
import { decide } from '../../gates/decision';
import { kustomizationGate } from '../../gates/flux/gate';
import type { Gate } from '../../gates/gate';
import { failureMessage, verdictMessage } from '../../gates/message';
import { findConfig, loadConfig } from '../../gather/config';
import { Sources } from '../../sources/cache';
import { connectToCluster } from '../../sources/cluster/client';
import { onFile } from '../../sources/files';
import { CheckError, messageOf } from '../../util/errors';
import { withObjectsOption } from '../context';
import { withClusterOptions } from '../options/cluster';
import { collectPairs } from '../options/collect';
import { type ReportOptions, runReport, withReportOptions } from '../reporting';

interface Name {
  namespace?: string;
  name: string;
}

interface GateOptions extends ReportOptions {
  application?: Name;
  kustomization?: Name;
  stamp?: string;
  mirror?: [string, string][];
  warnOnly?: boolean;
  terminationLog?: string;
}

const TERMINATION_LOG = '/dev/termination-log';

export function gateCommand(): Command {
  const command = new Command('gate')
    .summary('check what Argo CD or Flux is about to apply, from a Job in the cluster')
    .description(
      "Compare the live state with what is about to be applied: as an Argo CD PreSync hook, or as a Job that a Flux Kustomization depends on. The verdict also goes to the pod's termination message.",
    )
    .option('--application <[namespace/]name>', 'the Argo CD Application (default namespace: argocd)', parseName)
    .addOption(
      new Option('--kustomization <[namespace/]name>', 'the Flux Kustomization (default namespace: flux-system)')
        .argParser(parseName)
        .conflicts('application'),
    )
    .addOption(
      new Option(
        '--stamp <folder>',
        "with Flux: the Job's copy of the app's files; it blocks if one is missing",
      ).conflicts('application'),
    )
    .option('--mirror <from=to>', 'fetch charts and repos from elsewhere; repeatable', collectPairs)
    .option('--warn-only', 'report, and exit 0 whatever is found or fails')
    .option('--termination-log <file>', `where the verdict goes (default: ${TERMINATION_LOG}, in a pod)`)
    .addHelpText('after', '\nExample:\n  hermes-check gate --kustomization flux-system/shop');
  [withClusterOptions, withObjectsOption, withReportOptions].forEach((add) => add(command));
  return command.action(async (options: GateOptions) => {
    const named = options.application ?? options.kustomization;
    if (!named) throw new CheckError('name what to check, with --application or --kustomization');
    await runGate(named, options).catch((error: unknown) => {
      const message = failureMessage(named.name, messageOf(error), options.warnOnly);
      terminate(message, options);
      if (!options.warnOnly) throw error;
      process.stderr.write(message);
    });
    if (options.warnOnly) process.exitCode = 0;
  });
}

async function runGate(named: Name, options: GateOptions): Promise<void> {
  const gate = await openGate(named, options);
  const found = gate.folder && findConfig(gate.folder.path, gate.folder.root);
  const config = options.config ?? found;
  await runReport('gate', { ...options, config }, async (context, judgement) => {
    const extras = {
      knowledge: context.knowledge,
      featureGates: context.featureGates,
      objects: await context.objects(),
    };
    const outcome = await gate.check(extras, config === found ? found : undefined);
    terminate(verdictMessage(decide('gate', outcome, { judgement, warnOnly: options.warnOnly }), gate), options);
    return outcome;
  });
}

async function openGate(named: Name, { application, stamp, config, mirror = [] }: GateOptions): Promise<Gate> {
  const cluster = await connectToCluster();
  // The repo's own config is found only once its source has been fetched.
  const configured = config === undefined ? {} : loadConfig(config).mirrors;
  const sources = new Sources({ mirrors: { ...configured, ...Object.fromEntries(mirror) } });
  return application ? applicationGate(cluster, named, sources) : kustomizationGate(cluster, named, { sources, stamp });
}

function terminate(message: string, { terminationLog }: GateOptions): void {
  const file = terminationLog ?? TERMINATION_LOG;
  if (terminationLog ?? existsSync(file)) onFile(file, () => writeFileSync(file, message));
}

function parseName(text: string): Name {
  const [, namespace, name] = /^(?:([\w-]+)\/)?(\w[\w.-]*)$/.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('It must have the form NAME or NAMESPACE/NAME.');
  return { namespace, name };
}
