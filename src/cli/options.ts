// The flags that several commands share.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { ENGINE_NAMES, type EngineName } from '../model/engine';
import { SET_FLAGS, type SetFlag, type ValuesInput } from '../model/values';

/** For a flag that repeats. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** For a flag that repeats or takes a comma-separated list, as Helm's `-f` does. */
export function collectList(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...value.split(',').filter(Boolean)];
}

/** For a repeating `NAME=VALUE`. */
export function collectPairs(value: string, earlier: [string, string][] = []): [string, string][] {
  const at = value.indexOf('=');
  if (at < 1 || at === value.length - 1) throw new InvalidArgumentError('It must have the form NAME=VALUE.');
  return [...earlier, [value.slice(0, at), value.slice(at + 1)]];
}

const SET_OPTIONS = {
  'set-json': ['setJson', 'set JSON values'],
  set: ['set', 'set values'],
  'set-string': ['setString', 'set string values'],
  'set-file': ['setFile', 'set values from files'],
  'set-literal': ['setLiteral', 'set one literal string'],
} as const satisfies Record<SetFlag, [string, string]>;

export type ValuesOptions = { values?: string[] } & { [Flag in SetFlag as (typeof SET_OPTIONS)[Flag][0]]?: string[] };

export function withValuesOptions(command: Command): Command {
  command.optionsGroup('Values, as in Helm:').option('-f, --values <file>', 'a values file; repeatable', collectList);
  for (const flag of SET_FLAGS) command.option(`--${flag} <key=value>`, SET_OPTIONS[flag][1], collect);
  return command;
}

export function valuesOf(options: ValuesOptions): ValuesInput[] {
  return [
    ...(options.values ?? []).map((path): ValuesInput => ({ kind: 'file', path })),
    ...SET_FLAGS.flatMap((flag) =>
      (options[SET_OPTIONS[flag][0]] ?? []).map((expression): ValuesInput => ({ kind: 'flag', flag, expression })),
    ),
  ];
}

/** Flags that mean nothing here and go to Helm as they came. */
function passedOn(flags: readonly string[]): { add(command: Command): void; argsOf(options: object): string[] } {
  const optionsOf = (): Option[] => flags.map((flag) => new Option(flag, 'as in Helm'));
  return {
    add: (command) =>
      optionsOf().forEach((option) => command.addOption(option.required ? option.argParser(collect) : option)),
    argsOf: (given) =>
      optionsOf().flatMap((option) => {
        const value = (given as Record<string, string[] | boolean | undefined>)[option.attributeName()];
        if (Array.isArray(value)) return value.map((each) => `${option.long}=${each}`);
        return value ? [`${option.long}`] : [];
      }),
  };
}

const PULL_FLAGS = passedOn([
  '--username <name>',
  '--password <password>',
  '--ca-file <file>',
  '--cert-file <file>',
  '--key-file <file>',
  '--keyring <file>',
  '--insecure-skip-tls-verify',
  '--pass-credentials',
  '--plain-http',
  '--devel',
  '--verify',
  '--registry-config <file>',
  '--repository-config <file>',
  '--repository-cache <folder>',
]);

const RENDER_FLAGS = passedOn([
  '--post-renderer <program>',
  '--post-renderer-args <argument>',
  '--skip-schema-validation',
  '--enable-dns',
]);

export interface ChartOptions {
  version?: string;
  repo?: string;
}

export function withChartOptions(command: Command): Command {
  command
    .optionsGroup('Charts:')
    .option('--version <version>', 'the chart version or range to pull')
    .option('--repo <url>', 'the repository to pull from');
  PULL_FLAGS.add(command);
  RENDER_FLAGS.add(command);
  return command;
}

export const pullFlagsOf = (options: ChartOptions): string[] => PULL_FLAGS.argsOf(options);
export const renderFlagsOf = (options: ChartOptions): string[] => RENDER_FLAGS.argsOf(options);

export interface TargetOptions {
  kubeVersion?: string;
  apiVersions?: string[];
  engine?: EngineName;
  serverSide?: 'true' | 'false' | 'auto';
}

/** Which cluster the change goes to, and who applies it. */
export function withTargetOptions(command: Command): Command {
  return command
    .optionsGroup('The target:')
    .option('--kube-version <version>', "the cluster's Kubernetes version")
    .option('-a, --api-versions <group/version[/Kind]>', 'an API that the cluster also serves; repeatable', collectList)
    .addOption(new Option('--engine <name>', 'who applies the change').choices(ENGINE_NAMES))
    .addOption(
      new Option('--server-side <mode>', 'whether it uses server-side apply').choices(['true', 'false', 'auto']),
    );
}

export function serverSideOf({ serverSide = 'auto' }: TargetOptions): boolean | undefined {
  return serverSide === 'auto' ? undefined : serverSide === 'true';
}

/** Helm takes these off a plugin's command line and sets the variables. Run alone, the program does the same. */
const CLUSTER_FLAGS = [
  ['--kubeconfig <file>', 'KUBECONFIG'],
  ['--kube-context <name>', 'HELM_KUBECONTEXT'],
  ['--kube-apiserver <url>', 'HELM_KUBEAPISERVER'],
  ['--kube-token <token>', 'HELM_KUBETOKEN'],
  ['--kube-ca-file <file>', 'HELM_KUBECAFILE'],
  ['--kube-tls-server-name <name>', 'HELM_KUBETLS_SERVER_NAME'],
  ['--kube-insecure-skip-tls-verify', 'HELM_KUBEINSECURE_SKIP_TLS_VERIFY'],
  ['--kube-as-user <name>', 'HELM_KUBEASUSER'],
  ['--kube-as-group <name>', 'HELM_KUBEASGROUPS'],
] as const;

export function withClusterOptions(command: Command): Command {
  command.optionsGroup('The cluster, as in Helm:');
  for (const [flag, variable] of CLUSTER_FLAGS) {
    const option = new Option(flag, `or $${variable}`);
    command.addOption(variable === 'HELM_KUBEASGROUPS' ? option.argParser(collect) : option).hook('preAction', () => {
      const value = command.getOptionValue(option.attributeName()) as string | string[] | boolean | undefined;
      if (value !== undefined) process.env[variable] = String(value);
    });
  }
  return command;
}
