import type { Setting } from '../../model/values-evidence';
import { unique } from '../../util/collections';
import { valueAt } from '../../util/path';
import { mentionsOf } from '../../values/mentions';
import { type Probe, blankProbe, changedProbe } from '../../values/probes';
import { allDefaultsOf, isDefault } from '../../values/settings';
import type { Prober } from './prober';
import { type Outcome, alone, search } from './search';

/** A key's outcome, with the probe that proved it alive. */
export interface ProbeResult extends Outcome {
  readonly probe?: Probe;
  /** For a key that is alive only in that going without it shows: the other value that made no difference. */
  readonly ignored?: Probe;
}

export type ProbeResults = Map<Setting, ProbeResult>;

/**
 * A key is alive when another value, or going without it, changes the output. It is inert when neither does. Where
 * `silence` is expected, both are tried at once, which saves a run of Helm.
 */
export async function examine(prober: Prober, keys: readonly Setting[], expected?: 'silence'): Promise<ProbeResults> {
  const withdraw = (some: readonly Setting[]): Promise<ProbeResults> =>
    tryEach(prober, some, (key) => withdrawnProbe(prober, key));
  const [changed] = await Promise.all([tryEach(prober, keys, changedProbe), expected && withdraw(keys)]);
  const withdrawn = await withdraw(inState(changed, 'inert', 'failed'));
  // A template that trips over a missing key may still take an empty one.
  const blanked = await tryEach(prober, inState(withdrawn, 'failed'), blankProbe);
  return new Map([...changed].map(([key, first]) => [key, joined(first, blanked.get(key) ?? withdrawn.get(key))]));
}

/**
 * For when it only matters which keys are inert. A key whose changed value is refused is not, so it gets no further
 * probe: each refusal costs a run of Helm.
 */
export async function examineForInert(prober: Prober, keys: readonly Setting[]): Promise<ProbeResults> {
  const changed = await tryEach(prober, keys, changedProbe);
  return new Map([...changed, ...(await examine(prober, inState(changed, 'inert')))]);
}

function inState(results: ProbeResults, ...states: Outcome['state'][]): Setting[] {
  return [...results].filter(([, { state }]) => states.includes(state)).map(([key]) => key);
}

/** The results come in the order of the keys. */
async function tryEach(
  prober: Prober,
  keys: readonly Setting[],
  probeOf: (key: Setting, id: number) => Probe | undefined,
): Promise<ProbeResults> {
  const trials = keys.flatMap((key, id) => {
    const probe = probeOf(withProber(prober, key), id);
    return probe ? [{ key, probe }] : [];
  });
  const outcomes = await search(
    prober,
    trials.map(({ probe }) => probe),
  );
  return new Map(
    trials.flatMap(({ key, probe }) => {
      const outcome = outcomes.get(probe);
      return outcome ? [[key, { ...outcome, probe }] as const] : [];
    }),
  );
}

/** Keys that change together can cancel out or stand in for one another, so a conviction rests on the key alone. */
export async function confirmAlive(prober: Prober, result: ProbeResult): Promise<ProbeResult> {
  const { probe, grouped } = result;
  return probe && grouped ? { ...(await alone(prober, probe)), probe } : result;
}

/** `oldProof` is the probe that the old chart answered to. */
export async function confirmSilent(
  prober: Prober,
  key: Setting,
  result: ProbeResult,
  oldProof: Probe | undefined,
): Promise<Outcome['state']> {
  const mentions = mentionsOf(prober.chart);
  // Another key cannot hide a printed marker without changing the output itself, but it can offset a test.
  const wasPrinted = oldProof?.marker?.replaces !== undefined;
  const mayBeTested = wasPrinted ? mentions.actionsOn(key.path).length > 0 : mentions.names(key.path);
  const needsOwnRender = result.state === 'inert' && result.grouped && mayBeTested;
  const { state } = (needsOwnRender && (await examine(prober, [key])).get(key)) || result;
  if (state === 'alive') return state;

  // An enum refuses other text, or treats it like its default, so only the words that are tested for tell.
  const mayBeEnum =
    typeof key.value === 'string' && (state === 'failed' || isDefault(key, allDefaultsOf(prober.chart)));
  const words = (mayBeEnum ? wordsTestedFor(prober, key) : []).filter((word) => word !== key.value);
  const outcomes = await Promise.all(words.map((value) => alone(prober, { path: key.path, value })));
  if (outcomes.some((outcome) => outcome.state === 'alive')) return 'alive';
  // What goes into a lookup, or into output that is still random, cannot be seen.
  const feedsUnseen = async ({ file, text }: { file: string; text: string }): Promise<boolean | undefined> =>
    /\blookup\b/.test(text) || (await prober.baseRender())?.randomFiles.has(file);
  return (await Promise.all(mentions.actionsOn(key.path).map(feedsUnseen))).includes(true) ? 'failed' : state;
}

function wordsTestedFor({ chart }: Prober, { path }: Setting): string[] {
  const tests = mentionsOf(chart)
    .actionsOn(path)
    .filter(({ text }) => /\b(?:eq|ne|has|contains)\b/.test(text));
  return unique(tests.flatMap(({ text }) => [...text.matchAll(/"([^"]+)"/g)].map(([, word = '']) => word)));
}

/**
 * The chart notices that the key is set, but seems to use its value for nothing. That is all there is to a value
 * that means "yes" or picks a branch, and a value that is cut short loses only its marker.
 */
export function isOnlyTested(prober: Prober, key: Setting, { ignored, lines }: ProbeResult): boolean {
  if (!ignored?.marker) return false;
  // Each text in a list was marked, and none of them showed.
  if (typeof key.value === 'object') return Array.isArray(key.value) && key.value.length > 0;
  const text = String(key.value).toLowerCase();
  const start = /[a-z\d]{1,8}/.exec(text)?.[0] ?? '';
  const isPrinted = lines.some((line) => !line.added && line.text.toLowerCase().includes(start));
  const picksBranch = typeof key.value === 'string' && wordsTestedFor(prober, key).length > 0;
  return !isPrinted && !picksBranch && !/^(?:[01]|yes|on|enabled?)$/.test(text);
}

/** A reading of the templates chose which of them to render, so a render of them all has the last word. */
export async function withoutSlicing(prober: Prober, results: ProbeResults): Promise<ProbeResults> {
  const keys = [...results.keys()];
  const probes = keys.map((key, id) => changedProbe(key, id));
  const isSilent = keys.length === 0 || (await prober.unsliced().run(probes))?.length === 0;
  return isSilent ? results : examine(prober.unsliced(), keys);
}

function withProber({ values }: Prober, key: Setting): Setting {
  return { path: key.path, value: valueAt(values, key.path) ?? key.value };
}

/** Flipping a boolean has said all there is to say, unless leaving it out means something else again. */
function withdrawnProbe({ chart }: Prober, key: Setting): Probe | undefined {
  const defaults = allDefaultsOf(chart);
  if (typeof key.value === 'boolean' && typeof valueAt(defaults, key.path) === 'boolean') return undefined;
  return isDefault(key, defaults) ? blankProbe(key) : { path: key.path };
}

function joined(first: ProbeResult, second: ProbeResult | undefined): ProbeResult {
  if (!second) return first;
  if (second.state === 'alive') return { ...second, ignored: first.state === 'inert' ? first.probe : undefined };
  return { ...(first.state === 'failed' ? first : second), grouped: first.grouped || second.grouped };
}
