import type { ValuesLayer } from '../../model/values';
import { asObject, isObject, objectsIn, stringsIn } from '../../util/json';
import { originBelow } from '../../util/location';
import { textOf } from '../fields';
import { readValuesText } from '../values';
import type { AppIdentity } from './environment';
import { type HelmParameter, type HelmSettings, PLUGIN_NAME, readPluginSettings } from './plugin';
import type { ArgoSource } from './source';

/** From the source's `helm` block, or from its plugin parameters. */
export function helmSettings(source: ArgoSource, app: AppIdentity): HelmSettings {
  const { value, origin } = source;
  if (asObject(value.plugin).name === PLUGIN_NAME) return readPluginSettings(source, app);
  const helm = asObject(value.helm);
  const at = originBelow(origin, ['helm']);
  const parameters = (field: 'parameters' | 'fileParameters'): HelmParameter[] =>
    objectsIn(helm[field]).map((entry, index) => ({
      flag: field === 'fileParameters' ? 'set-file' : entry.forceString === true ? 'set-string' : 'set',
      name: textOf(entry.name) ?? '',
      value: textOf(field === 'parameters' ? entry.value : entry.path) ?? '',
      origin: originBelow(at, [field, index]),
    }));
  // `valuesObject` replaces `values`; the two are not merged.
  const field = isObject(helm.valuesObject) ? 'valuesObject' : 'values';
  return {
    releaseName: textOf(helm.releaseName),
    valueFiles: stringsIn(helm.valueFiles),
    values: { value: helm[field] ?? null, origin: originBelow(at, [field]) },
    parameters: [...parameters('parameters'), ...parameters('fileParameters')],
    skipCrds: helm.skipCrds === true,
  };
}

/** What only a `helm` block can say. */
export interface HelmOptions {
  readonly namespace?: string;
  readonly kubeVersion?: string;
  readonly apiVersions: string[];
  readonly ignoreMissingValueFiles: boolean;
  /** For `helm template`. */
  readonly flags: string[];
}

export function helmOptions({ value }: ArgoSource): HelmOptions {
  const helm = asObject(value.helm);
  return {
    namespace: textOf(helm.namespace),
    kubeVersion: textOf(helm.kubeVersion),
    apiVersions: stringsIn(helm.apiVersions),
    ignoreMissingValueFiles: helm.ignoreMissingValueFiles === true,
    flags: [
      ...(helm.skipSchemaValidation === true ? ['--skip-schema-validation'] : []),
      ...(helm.skipTests === true ? ['--skip-tests'] : []),
    ],
  };
}

/** The values that a source holds itself, as a map or as text. It throws when they cannot be read. */
export function inlineValues({ values }: HelmSettings): ValuesLayer[] {
  if (isObject(values?.value)) return [{ values: values.value, origin: values.origin }];
  return typeof values?.value === 'string' ? readValuesText(values.value, values.origin, []) : [];
}

/** `$name/path` names a file from the top of the source with that `ref`. */
export function splitValueFile(written: string): { ref?: string; path: string } {
  const [, ref, path = written] = /^\$([\w-]+)\/(.*)$/.exec(written) ?? [];
  return { ref, path };
}
