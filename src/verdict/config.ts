import schema from '../../schemas/config.schema.json';
import { EFFECTS, type Severity } from '../model/finding';
import type { Waiver } from '../model/waiver';
import { type Origin, locate, originBelow } from '../util/location';
import { parseMap } from '../yaml/documents';
import { validated } from '../yaml/validate';
import type { IgnoredChange } from './ignored-changes';
import type { FailOn } from './verdict';
import { assertRule, checkedWaivers } from './waiver-annotations';

export const CONFIG_FILE = '.hermes-check.yaml';

/** schemas/config.schema.json describes each key. */
export interface Config {
  failOn?: FailOn;
  targets?: Record<string, string>;
  featureGates?: Record<string, boolean>;
  apiVersions?: string[];
  registries?: string[];
  objects?: string[];
  mirrors?: Record<string, string>;
  severity?: Record<string, Severity>;
  waivers?: Waiver[];
  diff?: { ignore?: IgnoredChange[] };
  policy?: PolicyConfig;
}

export interface PolicyConfig {
  project?: string;
  charts?: string[];
  crds?: string[];
  schemas?: string[];
  sources?: string[];
  changelog?: string;
  deprecations?: string;
}

export function parseConfig(text: string, file: string): { config: Config; origin: Origin } {
  const { value, origin } = parseMap(text, file);
  // A key with nothing under it, such as `waivers:` above comments, is an empty list.
  const given = Object.entries(value).filter(([key, entry]) => entry !== null || !(key in schema.properties));
  const config = validated<Config>(Object.fromEntries(given), origin, schema);
  const waivers = checkedWaivers(config.waivers ?? [], originBelow(origin, ['waivers']));
  for (const name of Object.keys(config.severity ?? {})) assertRule(name, locate(origin, ['severity', name]), EFFECTS);
  return { config: { ...config, waivers }, origin };
}
