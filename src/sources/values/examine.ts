import { unique } from '../../model/collections';
import { valueAt } from '../../model/path';
import type { Setting } from '../../model/values-evidence';
import { mentionsOf } from '../../values/mentions';
import { type Probe, blankProbe, changedProbe } from '../../values/probes';
import { allDefaultsOf, isDefault } from '../../values/settings';
import type { Bench } from './bench';
import { type Outcome, alone, search } from './search';

/** A key's outcome, with the probe that proved it alive. */
export interface Verdict extends Outcome {
  readonly probe?: Probe;
}

export type Verdicts = Map<Setting, Verdict>;

/** A key is alive when another value, or going without it, changes the output. It is inert when neither does. */
export async function examine(bench: Bench, keys: readonly Setting[]): Promise<Verdicts> {
  const verdicts: Verdicts = new Map();
  for (const probeOf of [changedProbe, (key: Setting) => withdrawnProbe(bench, key)]) {
    const trials = keys.flatMap((key, index) => {
      const probe = verdicts.get(key)?.state === 'alive' ? undefined : probeOf(onBench(bench, key), index);
      return probe ? [{ key, probe }] : [];
    });
    const outcomes = await search(
      bench,
      trials.map(({ probe }) => probe),
    );
    for (const { key, probe } of trials) {
      const outcome = outcomes.get(probe);
      if (outcome) verdicts.set(key, joined(verdicts.get(key), { ...outcome, probe }));
    }
  }
  return verdicts;
}

/** Keys that change together can cancel out or stand in for one another, so a conviction rests on the key alone. */
export async function confirmAlive(bench: Bench, verdict: Verdict): Promise<Verdict> {
  const { probe, pooled } = verdict;
  return probe && pooled ? { ...(await alone(bench, probe)), probe } : verdict;
}

export async function confirmInert(bench: Bench, key: Setting, verdict: Verdict): Promise<Verdict> {
  const mentions = mentionsOf(bench.chart);
  const own = verdict.pooled && mentions.names(key.path) ? (await examine(bench, [key])).get(key) : verdict;
  if (own?.state !== 'inert') return own ?? verdict;

  const actions = mentions.actionsOn(key.path);
  const others = await Promise.all(comparedWith(bench, key).map((value) => alone(bench, { path: key.path, value })));
  const hidden = actions.some(({ file, text }) => feedsUnseen(text, bench.baseline.randomFiles.has(file)));
  return others.find(({ state }) => state === 'alive') ?? (hidden ? { ...own, state: 'failed' } : own);
}

/** What goes into a lookup or a generated value cannot be seen in the output. */
function feedsUnseen(action: string, inRandomFile: boolean): boolean {
  return (
    inRandomFile || /\b(?:lookup|htpasswd|bcrypt|encryptAES|gen(?:CA|SelfSignedCert|SignedCert)\w*)\b/.test(action)
  );
}

/** The default of an enum is often the branch that any other text takes too, so only the words tested for differ. */
function comparedWith(bench: Bench, key: Setting): string[] {
  if (typeof key.value !== 'string' || !isDefault(key, allDefaultsOf(bench.chart))) return [];
  const tests = mentionsOf(bench.chart)
    .actionsOn(key.path)
    .filter(({ text }) => /\b(?:eq|ne|has|contains)\b/.test(text));
  const words = tests.flatMap(({ text }) => [...text.matchAll(/"([^"]+)"/g)].map(([, word = '']) => word));
  return unique(words).filter((word) => word !== key.value);
}

function onBench({ values }: Bench, key: Setting): Setting {
  return { path: key.path, value: valueAt(values, key.path) ?? key.value };
}

/** Flipping a boolean has said all there is to say, unless leaving it out means something else again. */
function withdrawnProbe({ chart }: Bench, key: Setting): Probe | undefined {
  const defaults = allDefaultsOf(chart);
  if (typeof key.value === 'boolean' && typeof valueAt(defaults, key.path) === 'boolean') return undefined;
  return isDefault(key, defaults) ? blankProbe(key) : { path: key.path };
}

function joined(first: Verdict | undefined, second: Verdict): Verdict {
  if (!first || second.state === 'alive') return second;
  return { ...(first.state === 'failed' ? first : second), pooled: first.pooled || second.pooled };
}
