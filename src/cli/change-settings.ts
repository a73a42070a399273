// Under `audit --base`, what is judged does not set the terms: a setting that could loosen the check comes from the base.
import { type Base, beforeChange, configBeforeChange } from '../gather/base-files';
import type { Resource } from '../model/resource';
import { exists, readText } from '../sources/files';
import { readManifests } from '../sources/manifests';
import { isDefined, unique } from '../util/collections';
import { type Json, sameJson } from '../util/json';
import type { Config } from '../verdict/config';
import { FAIL_ON, type FailOn } from '../verdict/verdict';
import { markAdded } from '../verdict/waivers';
import { configOf, contextWith } from './context';
import { type ReportOptions, type Settings, judgementOf } from './reporting';

export interface ChangeSettings extends Settings {
  /** The user's own manifests before the change, whose annotations may hold waivers. */
  readonly objectsAtBase: readonly Resource[];
}

const FROM_BASE = ['targets', 'featureGates', 'apiVersions', 'registries', 'mirrors'] as const;

export async function settingsOfChange(options: ReportOptions, folder: string, base: Base): Promise<ChangeSettings> {
  const [proposed, before] = [configOf(options, folder), await configBeforeChange(base, folder, options.config)];
  const unchanged = async (paths: readonly string[] = []): Promise<string[]> =>
    (await Promise.all(paths.map((path) => beforeChange(base, path)))).filter(isDefined);
  const config: Config = {
    ...before,
    failOn: stricter(before.failOn, proposed.failOn),
    registries: await unchanged(before.registries),
    objects: unique([...(before.objects ?? []).filter((path) => exists(path)), ...(proposed.objects ?? [])]),
    waivers: markAdded(proposed.waivers ?? [], before.waivers ?? []),
  };
  const context = contextWith({ ...options, registry: await unchanged(options.registry) }, config);
  const [baseline] = await unchanged([options.baseline].filter(isDefined));
  const objects = await unchanged(unique([...(config.objects ?? []), ...(options.objects ?? [])]));

  const differs = (key: keyof Config): boolean => !sameJson(before[key] as Json, proposed[key] as Json);
  const isBaselineEdited =
    options.baseline !== undefined && (!baseline || readText(baseline) !== readText(options.baseline));
  const postponed = [
    ...(options.failOn === undefined && config.failOn !== (proposed.failOn ?? 'error') ? ['failOn'] : []),
    ...(['severity', ...FROM_BASE] as const).filter(differs),
    ...(isBaselineEdited ? ['the baseline'] : []),
  ];
  const judgement = {
    ...judgementOf({ ...options, baseline }, context),
    change: { severity: proposed.severity, mayWaive: options.config === undefined, postponed },
  };
  return { context, judgement, objectsAtBase: objects.flatMap((path) => readManifests(path)) };
}

function stricter(a: FailOn = 'error', b: FailOn = 'error'): FailOn {
  const [lowest] = (['warning', ...FAIL_ON] as const).filter((failOn) => failOn === a || failOn === b);
  return lowest ?? a;
}
