// A helmfile's releases, from the states that `helmfile build` prints.
import { basename, dirname } from 'node:path';
import type { Engine } from '../model/engine';
import type { RemoteChart } from '../model/remote-chart';
import type { SetFlag } from '../model/values';
import { type Json, type JsonObject, asArray, asObject, objectsIn, stringsIn } from '../util/json';
import { valueAt } from '../util/path';
import { textOf } from './fields';

/** The `apiVersion` of the declaration that stands for a release's entry. */
export const HELMFILE = 'helmfile';

export interface HelmfileRelease {
  readonly name: string;
  readonly namespace: string;
  readonly kubeContext?: string;
  /** False when helmfile uninstalls it. */
  readonly installed: boolean;
  readonly chart: string;
  /** Set when `chart` is in one of the state's repositories, or in an OCI registry. */
  readonly remote?: RemoteChart;
  /** helmfile changes what the chart renders: with patches, further dependencies or a post-renderer. */
  readonly isReworked: boolean;
  /** Maps when they are embedded, and else files too. `secrets` are as they are stored. */
  readonly values: readonly Json[];
  readonly secrets: readonly Json[];
  readonly assignments: readonly Assignment[];
  readonly engine: Partial<Engine>;
  readonly reusesValues: boolean;
  readonly skipCrds: boolean;
  readonly skipsSchema: boolean;
  readonly kubeVersion?: string;
  readonly apiVersions: readonly string[];
  /** The entry, without its values. */
  readonly settings: JsonObject;
}

/** For `set-file`, `value` is the file. */
export interface Assignment {
  readonly flag: SetFlag;
  readonly name: string;
  readonly value: string;
}

const REWORKING = ['jsonPatches', 'strategicMergePatches', 'transformers', 'dependencies', 'forceNamespace'];
const NOT_SETTINGS = new Set(['values', 'secrets', 'set', 'setString', 'valuesTemplate', 'setTemplate', 'chartPath']);

/** The releases that a sync acts on. One whose `condition` is off is left as it is. */
export function releasesOfState(state: JsonObject): HelmfileRelease[] {
  return objectsIn(state.releases)
    .filter((entry) => isEnabled(textOf(entry.condition), state.renderedvalues))
    .map((entry) => readRelease(entry, state));
}

function isEnabled(condition: string | undefined, values: Json | undefined): boolean {
  return !condition || condition.toLowerCase() === 'true' || valueAt(values, condition.split('.')) === true;
}

function readRelease(entry: JsonObject, state: JsonObject): HelmfileRelease {
  const settings = Object.fromEntries(Object.entries(entry).filter(([field]) => !NOT_SETTINGS.has(field)));
  const given = { ...asObject(state.helmDefaults), ...entry };
  const chart = textOf(entry.chart) ?? textOf(entry.directory) ?? '';
  const serverSide = textOf(given.serverSide);
  return {
    name: textOf(entry.name) ?? '',
    namespace: textOf(state.namespace) ?? textOf(entry.namespace) ?? 'default',
    kubeContext: textOf(state.kubeContext) ?? textOf(given.kubeContext),
    installed: entry.installed !== false,
    chart,
    remote: remoteChart(chart, textOf(entry.version) ?? '*', objectsIn(state.repositories)),
    isReworked: REWORKING.some((field) => entry[field] !== undefined) || given.postRenderer !== undefined,
    values: asArray(entry.values),
    secrets: asArray(entry.secrets),
    assignments: [...assignmentsIn(entry.set, 'set'), ...assignmentsIn(entry.setString, 'set-string')],
    engine: {
      waits: [given.wait, given.atomic, given.rollbackOnFailure].includes(true),
      rollsBack: [given.atomic, given.rollbackOnFailure].includes(true),
      replace: given.force === true,
      forceConflicts: given.forceConflicts === true,
      takeOwnership: given.takeOwnership === true,
      serverSide: serverSide === 'false' ? false : undefined,
    },
    reusesValues: given.reuseValues === true,
    skipCrds: given.skipCRDs === true,
    skipsSchema: given.skipSchemaValidation === true,
    kubeVersion: textOf(entry.kubeVersion) ?? textOf(state.kubeVersion),
    apiVersions: stringsIn(entry.apiVersions ?? state.apiVersions),
    settings,
  };
}

function remoteChart(chart: string, version: string, repositories: readonly JsonObject[]): RemoteChart | undefined {
  if (chart.startsWith('oci://')) {
    const [, name = '', tag, digest] = /^([^:@]*)(?::([^@]*))?(@.*)?$/.exec(basename(chart)) ?? [];
    return { repository: dirname(chart), name, version: tag ?? version, reference: digest };
  }
  const [prefix, ...rest] = chart.split('/');
  const { url, oci, plainHttp } = repositories.find(({ name }) => name === prefix) ?? {};
  if (typeof url !== 'string' || rest.length === 0) return undefined;
  const repository = oci === true && !url.startsWith('oci://') ? `oci://${url}` : url;
  return { repository, name: rest.join('/'), version, insecure: plainHttp === true || undefined };
}

function assignmentsIn(entries: Json | undefined, flag: SetFlag): Assignment[] {
  const escaped = (text: Json | undefined): string => (textOf(text) ?? '').replace(/[{},]/g, '\\$&');
  return objectsIn(entries).flatMap(({ name: key, value, file, values }): Assignment[] => {
    const name = escaped(key);
    if (textOf(value)) return [{ flag, name, value: escaped(value) }];
    if (typeof file === 'string') return [{ flag: 'set-file', name, value: file }];
    return values ? [{ flag, name, value: `{${asArray(values).map(escaped).join(',')}}` }] : [];
  });
}
