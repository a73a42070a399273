// Helm stops at the first key that a template cannot use. This finds them all.
import type { Chart } from '../../model/chart';
import type { Fault, Setting } from '../../model/values-evidence';
import { RenderRefused } from '../../sources/helm/refusal';
import type { Renderer } from '../../sources/helm/renderer';
import type { JsonObject } from '../../util/json';
import { type FieldPath, valueAt } from '../../util/path';
import { applyEdits } from '../../values/carry/edits';
import { SUSPICIONS, type Suspect, standInAt, standInFor, suspectsIn } from '../../values/carry/suspects';
import { complaintsIn } from '../../values/failure';
import { lightChartOf } from '../../values/probe-chart';
import { withSettings } from '../../values/settings';
import { withSchemasOf } from './trials';

export interface Faults {
  readonly faults: readonly Fault[];
  /** The search reached its limit, so there may be more. */
  readonly isCutShort?: boolean;
  /** For the keys that the chart now requires. */
  readonly standIns: readonly Setting[];
  /** The user's values without the faults, and with the stand-ins. Absent when none were found that render. */
  readonly usable?: { readonly values: JsonObject; readonly output: string };
}

/** Past this many runs of Helm, the faults found so far are all that is known. */
const MOST_RUNS = 60;
/** Up to this many suspects are tried one by one, and more by halves. */
const FEW = 10;

export async function findFaults(renderer: Renderer, old: Chart | undefined, firstFailure: string): Promise<Faults> {
  const { chart } = renderer;
  const copy = withSchemasOf(chart, lightChartOf(chart));
  const faults: Fault[] = [];
  const standIns: Setting[] = [];
  let runs = 0;

  async function render(
    given: JsonObject,
    extra: readonly Setting[] = [],
  ): Promise<{ values: JsonObject; output?: string; failure?: string }> {
    runs++;
    const values = withSettings(given, [...standIns, ...extra]);
    const rendering = await renderer.render({ chart: copy, values }).catch((error: unknown) => {
      if (error instanceof RenderRefused) return { failure: error.message };
      throw error;
    });
    return { values, ...rendering };
  }

  /** A key that the chart asks for is nobody's fault, so it is given a stand-in. */
  async function attempt(suspects: readonly Setting[]): ReturnType<typeof render> {
    const values = withSettings({}, suspects);
    let result = await render(values);
    for (let asked; result.failure !== undefined && (asked = standInFor(result.failure, chart, result.values));) {
      const { path } = asked;
      const again = valueAt(renderer.values.merged, path) === undefined ? await render(values, [asked]) : result;
      if (again.failure === result.failure) break;
      if (valueAt(withSettings({}, standIns), path) === undefined) {
        standIns.push(asked);
        faults.push({ path, failure: result.failure, cause: 'missing' });
      }
      result = again;
    }
    return result;
  }

  /** The suspects that render together with those that are `kept`. */
  async function admitted(
    kept: readonly Suspect[],
    group: readonly Suspect[],
    isKnownToFail = false,
  ): Promise<Suspect[]> {
    if (group.length === 0 || runs > MOST_RUNS) return [];
    const [only] = group;
    if (!isKnownToFail || group.length === 1) {
      const { failure } = await attempt([...kept, ...group]);
      if (failure === undefined) return [...group];
      if (only && group.length === 1) {
        faults.push({ path: only.path, failure, cause: only.suspicion === 'listed' ? 'value' : 'template' });
        return [];
      }
    }
    if (group.length <= FEW) {
      const passed: Suspect[] = [];
      for (const suspect of group) passed.push(...(await admitted([...kept, ...passed], [suspect])));
      return passed;
    }
    const first = await admitted(kept, group.slice(0, group.length >> 1));
    return [...first, ...(await admitted([...kept, ...first], group.slice(group.length >> 1)))];
  }

  // A schema names all that it refuses at once.
  let values = renderer.values.merged;
  for (let failure: string | undefined = firstFailure; runs < FEW;) {
    const found = refusedBySchema(failure, chart, values).filter(
      ({ path }) => !faults.some((fault) => String(fault.path) === String(path)),
    );
    if (found.length === 0) break;
    faults.push(...found);
    standIns.push(...found.filter(({ cause }) => cause === 'missing').map(({ path }) => standInAt(path, chart)));
    // Whole lists go, so that the items of the next complaint are numbered as the user's are.
    const refused = found.filter(({ cause }) => cause !== 'missing');
    values = applyEdits(
      values,
      refused.map(({ path }) => ({ op: 'remove', path: settingAt(path) })),
    );
    const result = await render(values);
    if (result.output !== undefined)
      return { faults, standIns, usable: { values: result.values, output: result.output } };
    failure = result.failure ?? '';
  }

  const rankOf = ({ suspicion }: Suspect): number => SUSPICIONS.indexOf(suspicion);
  const suspects = suspectsIn(values, old, chart).toSorted((a, b) => rankOf(a) - rankOf(b));
  const sizes = new Set([2, 1, 0].map((limit) => suspects.filter((suspect) => rankOf(suspect) < limit).length));
  for (const size of sizes) {
    const [kept, rest] = [suspects.slice(0, size), suspects.slice(size)];
    if ((await attempt(kept)).failure !== undefined) continue;
    const passed = await admitted(kept, rest, standIns.length === 0 && rest.length > 1);
    const { values: left, output } = await attempt([...kept, ...passed]);
    return {
      faults,
      isCutShort: runs > MOST_RUNS,
      standIns,
      usable: output === undefined || runs > MOST_RUNS ? undefined : { values: left, output },
    };
  }
  return { faults, standIns };
}

/** The key of the outermost list around a place, or else the place. */
export function settingAt(path: FieldPath): FieldPath {
  const index = path.findIndex((step) => typeof step === 'number');
  return index < 0 ? path : path.slice(0, index);
}

function refusedBySchema(failure: string, chart: Chart, values: JsonObject): Fault[] {
  return complaintsIn(failure, chart.name, values).flatMap(({ kind, path }): Fault[] => {
    if (kind !== 'schema' || !path?.length) return [];
    return [{ path, failure, cause: valueAt(values, settingAt(path)) === undefined ? 'missing' : 'schema' }];
  });
}
