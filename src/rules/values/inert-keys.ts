import { objectsThatHeld } from '../../analysis/deployed-values';
import type { Upgrade } from '../../model/upgrade';
import { locateValue } from '../../model/values';
import type { InertKey } from '../../model/values-evidence';
import { counted, listOf } from '../../model/words';
import { groupBy, unique } from '../../util/collections';
import { isObject } from '../../util/json';
import { formatPath, valueAt } from '../../util/path';
import { allDefaultsOf, isBlank, listKeys, parentsOf } from '../../values/settings';
import type { Detection, Rule } from '../rule';
import { editsFor } from './edits';
import { remedyFor } from './wording';

type KeyStatus = 'lost' | 'unproven' | 'unlisted' | 'leftover' | 'unused';

function statusOf(key: InertKey, upgrade: Upgrade): KeyStatus {
  const { old } = upgrade;
  if (key.before === 'inert') return key.copied ? 'leftover' : 'unused';
  if (key.copied || key.successor?.adopted) return 'leftover';
  if (key.before === 'alive' || objectsThatHeld(key, upgrade).length > 0) return 'lost';
  const defaults = old.chart && allDefaultsOf(old.chart);
  const inFreeFormMap = parentsOf(key.path)
    .map((path) => valueAt(defaults, path))
    .some((value) => isObject(value) && isBlank(value));
  return valueAt(defaults, key.path) !== undefined || inFreeFormMap ? 'unproven' : 'unlisted';
}

function keysThatAre(status: KeyStatus, upgrade: Upgrade): InertKey[] {
  const { values, unreadKeys = [] } = upgrade.evidence;
  const unread = new Set(status === 'unused' ? unreadKeys.map(({ path }) => formatPath(path)) : []);
  return (values?.inert ?? []).filter((key) => statusOf(key, upgrade) === status && !unread.has(formatPath(key.path)));
}

/** One detection for all the keys below each key that is not read. */
function byRoot(
  status: KeyStatus,
  upgrade: Upgrade,
  describe: (keys: InertKey[]) => Pick<Detection, 'message' | 'fix' | 'edits'>,
): Detection[] {
  return [...groupBy(keysThatAre(status, upgrade), ({ root }) => formatPath(root))].map(([path, keys]) => ({
    path,
    location: locateValue(upgrade.new.values, keys.length === 1 ? keys[0].path : keys[0].root),
    parts: keys.map((key) => formatPath(key.path)),
    ...describe(keys),
  }));
}

function ignores(keys: readonly InertKey[]): string {
  if (keys.every((key) => key.stillTested))
    return `The new chart still tests, but no longer uses, the value of ${listKeys(keys)}`;
  const root = keys.find((key) => key.root.length < key.path.length)?.root;
  return root
    ? `The new chart reads nothing under ${formatPath(root)}, so it ignores ${listKeys(keys)}`
    : `The new chart ignores ${listKeys(keys)}`;
}

export const keyLost: Rule = {
  id: 'values-key-lost',
  surface: 'values',
  effect: 'regression',
  title: 'A value that you set stops working',
  explanation:
    'Changing the key changes what the old chart renders, and changes nothing that the new chart renders. Helm ' +
    'accepts the key without a word, and the upgrade succeeds without your setting. Renders prove this, whether or ' +
    'not values.yaml still lists the key.',
  example: 'resources moves to server.resources, and your memory limit is dropped.',
  remedy: 'Move the value to the key that took over, or remove it if you can do without.',
  check: (upgrade) =>
    byRoot('lost', upgrade, (keys) => {
      const heldIn = (key: InertKey): string[] =>
        objectsThatHeld(key, upgrade).map(({ kind, name }) => `${kind} ${name}`);
      const shaped = unique(keys.flatMap((key) => (key.before === 'alive' ? key.shaped : heldIn(key))));
      return {
        message: `${ignores(keys)}, which shaped ${listOf(shaped) || 'the old output'}.`,
        fix: remedyFor(keys, upgrade),
        edits: editsFor(keys),
      };
    }),
};

export const keyUnproven: Rule = {
  id: 'values-key-unproven',
  surface: 'values',
  effect: 'breaking',
  title: 'A value that you set is ignored, and may have worked before',
  explanation:
    "The old chart's defaults list the key and the new chart ignores it, but no render can show what it did before. " +
    'Helm does not store subcharts with a release, so this is what becomes of their keys without --old-chart.',
  example: 'You set redis.auth.password, and the new chart has replaced its redis subchart.',
  remedy: 'Pass the deployed chart with --old-chart to settle it.',
  *check(upgrade) {
    yield* byRoot('unproven', upgrade, (keys) => ({
      message: `${ignores(keys)}. The old chart lists ${keys.length === 1 ? 'it' : 'them'}, but no render can show the effect there.`,
      fix: keys.some((key) => key.successor ?? key.needsSwitch)
        ? remedyFor(keys, upgrade)
        : 'For a deployed release, --old-chart settles it.',
    }));
    const unlisted = keysThatAre('unlisted', upgrade);
    if (unlisted.length > 0) {
      yield {
        what: `whether these values, which the new chart ignores, worked before: ${listKeys(unlisted)}`,
        why: 'the old chart could not be probed for them; for a deployed release, pass it with --old-chart',
        limit: 'not-given',
      };
    }
  },
};

export const keyLeftOver: Rule = {
  id: 'values-key-left-over',
  surface: 'values',
  effect: 'note',
  title: 'Values that you can delete',
  explanation:
    'The new chart ignores these keys, and you lose no choice of your own: each holds only the old default, as in a ' +
    'copied values.yaml, or you already set the key that took over from it.',
  example: 'Your values began as a copy of values.yaml, and the new chart drops podSecurityPolicy.',
  remedy: 'Delete them. A values file that holds only what you changed also lets new defaults through.',
  *check(upgrade) {
    const keys = keysThatAre('leftover', upgrade);
    const [first] = keys;
    if (!first) return;
    // Named by a key above it, a copied default could pass for a neighbour that the user did choose.
    const chosen = new Set(
      upgrade.evidence.values?.inert.filter((key) => !keys.includes(key)).map(({ root }) => formatPath(root)),
    );
    const names = unique(keys.map(({ root, path }) => formatPath(chosen.has(formatPath(root)) ? path : root)));
    const reason = keys.every(({ copied }) => copied)
      ? 'only the old default'
      : 'only the old default or a value that you have moved';
    yield {
      path: names.length === 1 ? names[0] : undefined,
      location: locateValue(upgrade.new.values, first.path),
      message: `The new chart ignores ${counted(keys.length, 'key')} holding ${reason}: ${listOf(names)}.`,
    };
  },
};

export const keyUnused: Rule = {
  id: 'values-key-unused',
  surface: 'values',
  effect: 'note',
  title: 'A value that you set has no effect, before or after',
  explanation:
    'Neither chart renders anything differently for this key. It may be misspelt, left from an older version, ' +
    'below a switch that is off, or printed only in NOTES.txt. The upgrade takes nothing away.',
  example: 'You set replicas, and the chart reads replicaCount.',
  remedy: "Check the key against the chart's values.yaml.",
  check: (upgrade) =>
    byRoot('unused', upgrade, (keys) => ({
      message: `${listKeys(keys)} ${keys.length === 1 ? 'has' : 'have'} no effect with your values, in the old chart or the new.`,
    })),
};
