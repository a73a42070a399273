import { listOf } from '../../model/words';
import { CheckError } from '../../util/errors';
import { type Json, type JsonObject, asObject, objectsIn, stringsIn } from '../../util/json';
import { type Origin, locate, originBelow } from '../../util/location';
import { locationIn, textOf } from '../fields';
import { type AppIdentity, expandEnvironment } from './environment';
import type { ArgoSource } from './source';

export const PLUGIN_NAME = 'hermes-check';

/** Each parameter of the plugin, and the field that holds its value. */
export const PLUGIN_PARAMETERS = {
  'values-files': 'array',
  values: 'string',
  set: 'map',
  'set-string': 'map',
  'release-name': 'string',
  'skip-crds': 'string',
  recurse: 'string',
  'fail-on': 'string',
  'warn-only': 'string',
} as const;

type ParameterName = keyof typeof PLUGIN_PARAMETERS;

/** How to render a chart, whether a `helm` block or the plugin's parameters say so. */
export interface HelmSettings {
  readonly releaseName?: string;
  readonly valueFiles: readonly string[];
  /** Text or a map, and where it is written. */
  readonly values?: { readonly value: Json; readonly origin: Origin };
  readonly parameters: readonly HelmParameter[];
  readonly skipCrds: boolean;
}

export interface HelmParameter {
  readonly flag: 'set' | 'set-string' | 'set-file';
  readonly name: string;
  readonly value: string;
  readonly origin: Origin;
}

export interface PluginSettings extends HelmSettings {
  /** For a folder of manifests. */
  readonly recurse: boolean;
  readonly failOn?: string;
  readonly warnOnly?: boolean;
}

interface Given {
  readonly value: Json;
  readonly origin: Origin;
}

/** Reads a source's `plugin.parameters`, and its `plugin.env` for those that are not given. */
export function readPluginSettings(source: ArgoSource, app: AppIdentity): PluginSettings {
  const given = new Map([...fromEnvironment(source, app), ...fromParameters(source)]);
  const text = (name: ParameterName): string | undefined => textOf(given.get(name)?.value);
  const switchOf = (name: ParameterName): boolean | undefined => {
    const value = text(name);
    if (value === undefined) return undefined;
    if (value === 'true' || value === 'false') return value === 'true';
    throw new CheckError(`the plugin parameter ${name} must be "true" or "false"`, locate(given.get(name)?.origin));
  };
  const entries = (flag: 'set' | 'set-string'): HelmParameter[] => {
    const { value: map, origin = source.origin } = given.get(flag) ?? {};
    return Object.entries(asObject(map)).map(([name, value]) => ({
      flag,
      name,
      value: textOf(value) ?? '',
      origin: originBelow(origin, [name]),
    }));
  };
  return {
    releaseName: text('release-name'),
    valueFiles: stringsIn(given.get('values-files')?.value),
    values: given.get('values'),
    parameters: [...entries('set'), ...entries('set-string')],
    skipCrds: switchOf('skip-crds') ?? false,
    recurse: switchOf('recurse') ?? false,
    failOn: text('fail-on'),
    warnOnly: switchOf('warn-only'),
  };
}

function fromParameters({ value, origin }: ArgoSource): [ParameterName, Given][] {
  return objectsIn(asObject(value.plugin).parameters).map((parameter, index) => {
    const at = originBelow(origin, ['plugin', 'parameters', index]);
    const [name, field] = checked(parameter, at);
    return [name, { value: parameter[field] ?? null, origin: originBelow(at, [field]) }];
  });
}

/** `VALUES_FILES` stands for `values-files`. A list has commas, and a map one `key=value` a line. */
function fromEnvironment({ value, origin }: ArgoSource, app: AppIdentity): [ParameterName, Given][] {
  return objectsIn(asObject(value.plugin).env).flatMap((variable, index): [ParameterName, Given][] => {
    const name = (textOf(variable.name) ?? '').toLowerCase().replaceAll('_', '-');
    if (!isParameter(name)) return [];
    const text = expandEnvironment(textOf(variable.value) ?? '', app, value);
    const items = (separator: string): string[] =>
      text
        .split(separator)
        .map((item) => item.trim())
        .filter(Boolean);
    const pairs = items('\n').map((line) => line.split(/=(.*)/, 2) as [string, string]);
    const shapes = { string: text, array: items(','), map: Object.fromEntries(pairs) };
    return [
      [
        name,
        { value: shapes[PLUGIN_PARAMETERS[name]], origin: originBelow(origin, ['plugin', 'env', index, 'value']) },
      ],
    ];
  });
}

function isParameter(name: string): name is ParameterName {
  return Object.hasOwn(PLUGIN_PARAMETERS, name);
}

/** A misspelt parameter would render without the user's values, so it is refused. */
function checked(parameter: JsonObject, origin: Origin): [ParameterName, string] {
  const name = textOf(parameter.name) ?? '';
  if (!isParameter(name)) {
    const known = listOf(Object.keys(PLUGIN_PARAMETERS));
    throw new CheckError(`the plugin has no parameter ${name}; it has ${known}`, locationIn(origin));
  }
  const field = PLUGIN_PARAMETERS[name];
  if (['string', 'array', 'map'].some((other) => other !== field && (parameter[other] ?? null) !== null)) {
    throw new CheckError(`the plugin parameter ${name} takes its value as "${field}"`, locationIn(origin));
  }
  return [name, field];
}
