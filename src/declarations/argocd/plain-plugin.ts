// Config management plugins that only run Kustomize or Helm. Their commands are read, and never run.
import { parseArgs } from 'node:util';
import { type Json, type JsonObject, asObject, objectsIn, stringsIn } from '../../util/json';
import { textOf } from '../fields';
import { type AppIdentity, expandEnvironment } from './environment';
import type { ArgoSource } from './source';

/** What a plugin comes to for one source. */
export type PlainPlugin =
  | { readonly tool: 'kustomize'; readonly enablesHelm: boolean; readonly liftsLoadRestrictions: boolean }
  /** `helm` is the block of a source that renders the same. */
  | { readonly tool: 'helm'; readonly helm: JsonObject };

const TEXT = { type: 'string' } as const;
const SWITCH = { type: 'boolean' } as const;
const KUSTOMIZE_FLAGS = { 'enable-helm': SWITCH, 'load-restrictor': TEXT, load_restrictor: TEXT };
/** An audit gives these from what it knows of the cluster. */
const CLUSTER_FLAGS = /--(?:helm-)?(?:kube-version|api-versions)[= ]"?\$\{?KUBE_\w+\}?"?/g;
const HELM_FLAGS = {
  namespace: { ...TEXT, short: 'n' },
  values: { ...TEXT, short: 'f', multiple: true },
  'name-template': TEXT,
  'include-crds': SWITCH,
  'skip-tests': SWITCH,
  'dependency-update': SWITCH,
} as const;

/** Steps that change nothing that an audit does not do itself. */
const PREPARATION = /^(?:set -\w+(?: pipefail)?$|helm (?:repo (?:add|update)|dep(?:endency)? (?:build|update|up))\b)/;

/** How a plugin with this `spec` renders a source. Undefined when it does anything more. */
export function readPlainPlugin(spec: JsonObject, source: ArgoSource, app: AppIdentity): PlainPlugin | undefined {
  const init = stepsOf(spec.init).filter((step) => !/^echo [^|<>`(]*$/.test(step));
  const steps = stepsOf(spec.generate);
  const last = steps.pop();
  if (!last || ![...init, ...steps].every((step) => PREPARATION.test(step) && !/[|<>`]|\$\(/.test(step)))
    return undefined;
  const [program, verb, ...args] = wordsOf(last.replace(CLUSTER_FLAGS, ''), source, app) ?? [];
  const command = `${program?.replace(/.*\//, '')} ${verb}`;
  try {
    if (command === 'kustomize build' || command === 'kubectl kustomize') return kustomizeBuild(args);
    return command === 'helm template' ? helmTemplate(args) : undefined;
  } catch {
    // It has a flag that is not modelled.
    return undefined;
  }
}

/** The commands of `init` or `generate`, with a shell's script taken apart. */
function stepsOf(part: Json | undefined): string[] {
  const words = [asObject(part).command, asObject(part).args].flatMap(stringsIn);
  const isScript = /(?:^|\/)(?:ba)?sh$/.test(words[0] ?? '') && /^-\w*c$/.test(words[1] ?? '');
  return (isScript ? (words[2] ?? '') : words.join(' '))
    .replace(/\\\n/g, ' ')
    .split(/&&|;|\n/)
    .map((step) => step.trim())
    .filter((step) => step !== '' && !step.startsWith('#'));
}

/** The words of a command whose only shell syntax is quotes and the variables that Argo CD sets. */
function wordsOf(command: string, { value }: ArgoSource, app: AppIdentity): string[] | undefined {
  const given = new Map(objectsIn(asObject(value.plugin).env).map((entry) => [entry.name, textOf(entry.value)]));
  const text = command
    .replace(/\$\{?ARGOCD_ENV_(\w+)\}?/g, (_, name: string) => given.get(name) ?? '')
    .replace(/\$\{ARGOCD_APP_\w+\}|\$ARGOCD_APP_\w+/g, (variable) => expandEnvironment(variable, app, value));
  if (/[$|&<>`(*]/.test(text)) return undefined;
  return text.match(/(?:"[^"]*"|'[^']*'|\S)+/g)?.map((word) => word.replace(/["']/g, ''));
}

function isOwnFolder(path: string): boolean {
  return path === '.' || path === './';
}

function kustomizeBuild(args: string[]): PlainPlugin | undefined {
  const { values, positionals } = parseArgs({ args, options: KUSTOMIZE_FLAGS, allowPositionals: true });
  if (!positionals.every(isOwnFolder)) return undefined;
  return {
    tool: 'kustomize',
    enablesHelm: values['enable-helm'] === true,
    liftsLoadRestrictions: /none$/i.test(values['load-restrictor'] ?? values.load_restrictor ?? ''),
  };
}

function helmTemplate(args: string[]): PlainPlugin | undefined {
  const { values, positionals } = parseArgs({ args, options: HELM_FLAGS, allowPositionals: true });
  const [chart = '', releaseName = values['name-template'] ?? 'release-name', extra] = positionals.toReversed();
  if (!isOwnFolder(chart) || extra !== undefined) return undefined;
  const helm = {
    releaseName,
    namespace: values.namespace,
    valueFiles: values.values?.flatMap((files) => files.split(',')),
    skipCrds: values['include-crds'] !== true,
    skipTests: values['skip-tests'],
  };
  return { tool: 'helm', helm };
}
