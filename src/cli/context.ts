import { type Command, InvalidArgumentError, Option } from 'commander';
import { knowledgeOf } from '../deprecations/catalog';
import { findConfig, loadConfig } from '../gather/config';
import { readUserObjects } from '../gather/user-objects';
import type { DeprecationCatalog } from '../model/catalog';
import type { FeatureGates } from '../model/cluster';
import type { Resource } from '../model/resource';
import { readText } from '../sources/files';
import { lazy } from '../util/memoize';
import type { Config } from '../verdict/config';
import { collect, collectPairs } from './options/collect';

export interface ContextOptions {
  config?: string;
  registry?: string[];
  target?: [string, string][];
  today?: string;
  objects?: string[];
  kubeVersion?: string;
  apiVersions?: string[];
}

/** What the config file and the shared flags add up to. */
export interface Context {
  readonly config: Config;
  readonly knowledge: DeprecationCatalog;
  readonly kubeVersion?: string;
  readonly apiVersions: string[];
  readonly featureGates?: FeatureGates;
  /** The report will show each object's changes, as the HTML page always does. */
  readonly showDiff?: boolean;
  /** The user's own manifests. */
  objects(): Promise<Resource[]>;
}

export function withContextOptions(command: Command): Command {
  return command
    .optionsGroup('Settings:')
    .addOption(
      new Option('--config <file>', 'the config file (default: the nearest .hermes-check.yaml)').env(
        'HERMES_CHECK_CONFIG',
      ),
    )
    .option('--registry <file>', 'more deprecation data; repeatable', collect)
    .option('--target <name=version>', "a component's version; repeatable", collectPairs)
    .option('--today <date>', 'the date for lead times and waivers', parseDate);
}

export function withObjectsOption(command: Command): Command {
  return command
    .optionsGroup('Settings:')
    .option('--objects <path>', 'your own manifests, which the upgrade may break; repeatable', collect);
}

/** `folder` is where the search for a config file starts. */
export function contextOf(options: ContextOptions, folder = '.'): Context {
  return contextWith(options, configOf(options, folder));
}

export function configOf(options: ContextOptions, folder: string): Config {
  const file = options.config ?? findConfig(folder);
  return file === undefined ? {} : loadConfig(file);
}

export function contextWith(options: ContextOptions, config: Config): Context {
  const versions = new Map([...Object.entries(config.targets ?? {}), ...(options.target ?? [])]);
  const kubeVersion = options.kubeVersion ?? versions.get('k8s') ?? versions.get('kubernetes');
  if (kubeVersion !== undefined) versions.set('kubernetes', kubeVersion);
  const registryFiles = [...(config.registries ?? []), ...(options.registry ?? [])].map((path) => ({
    file: path,
    text: readText(path),
  }));
  return {
    config,
    kubeVersion,
    apiVersions: [...(config.apiVersions ?? []), ...(options.apiVersions ?? [])],
    featureGates: config.featureGates,
    knowledge: knowledgeOf({ registryFiles, versions, today: options.today ?? new Date().toISOString().slice(0, 10) }),
    objects: lazy(() => readUserObjects([...(config.objects ?? []), ...(options.objects ?? [])])),
  };
}

function parseDate(text: string): string {
  if (new Date(text).toJSON()?.slice(0, 10) !== text)
    throw new InvalidArgumentError('It must be a date such as 2027-01-31.');
  return text;
}
