import { secretsOf } from '../../model/known-secrets';
import { isSecret, secretDataOf } from '../../model/secrets';
import { type Upgrade, objectsOf } from '../../model/upgrade';
import { locateValue } from '../../model/values';
import type { InertKey, Setting } from '../../model/values-evidence';
import { formatLocation } from '../../util/location';
import { memoize } from '../../util/memoize';
import { type FieldPath, formatPath, scalarsOf } from '../../util/path';
import { listKeys, withSettings } from '../../values/settings';
import { formatYaml } from '../../yaml/format';

/** A value of the user's, and the key and value that take over from it. */
interface Move extends Setting {
  readonly from: Setting;
}

/** Shorter text turns up inside a Secret's data by chance. */
const SHORTEST_PART = 4;

export function mayBeSecret(setting: Setting): boolean {
  return secretsOf({ values: [withSettings({}, [setting])] }).inputs.some(({ secrets }) => secrets.length > 0);
}

const secretData = memoize((upgrade: Upgrade): string[] =>
  [...objectsOf(upgrade.old), ...objectsOf(upgrade.new), ...upgrade.objects]
    .filter(isSecret)
    .flatMap(({ body }) => secretDataOf(body).map(([, text]) => text)),
);

/** Whatever it looks like, a value is secret once it goes into a Secret, or comes from one. */
function isInSecret({ value }: Setting, upgrade: Upgrade): boolean {
  const isIn = (text: string): boolean =>
    secretData(upgrade).some((data) => data === text || (text.length >= SHORTEST_PART && data.includes(text)));
  return scalarsOf(value).some(([, scalar]) =>
    // Helm reads a file's numbers as floats, and prints a long one as 4.8291736e+07.
    typeof scalar === 'number'
      ? isIn(String(scalar)) || isIn(scalar.toExponential().replace(/e.*/, 'e+'))
      : typeof scalar === 'string' && scalar !== '' && isIn(scalar),
  );
}

/** How to get the keys' effect back: the YAML to paste, and for a secret the line to move. */
export function remedyFor(keys: readonly InertKey[], upgrade: Upgrade): string {
  const moves = keys.flatMap((key) => (key.successor ? [{ ...key.successor, from: key }] : []));
  const switches = keys.flatMap(({ needsSwitch }) => (needsSwitch ? [{ path: needsSwitch, value: true }] : []));
  const stranded = keys.filter(({ successor, needsSwitch }) => !successor && !needsSwitch);
  if (stranded.length === keys.length)
    return "No key was found that takes over. See the chart's upgrade notes, then replace or remove what you set.";

  const isWithheld = (move: Move): boolean =>
    [move, move.from].some((setting) => mayBeSecret(setting) || isInSecret(setting, upgrade));
  const pasted = [...switches, ...moves.filter((move) => !isWithheld(move))];
  const byHand = moves.filter(isWithheld).map(({ from, path }) => describeMove(from.path, path, upgrade));
  const proof = moves.every(({ samePlace }) => samePlace)
    ? 'reaches the same place'
    : 'is read, and is the likely successor';
  const sentences = [
    stranded.length > 0 && `No key was found that takes over from ${listKeys(stranded)}.`,
    switches.length > 0 &&
      `${formatPath(switches[0]?.path ?? [])} is off by default, and a render with it on uses your values again.`,
    moves.length > 0 && `A render shows that ${moves.length === 1 ? listKeys(moves) : 'each key below'} ${proof}.`,
    byHand.length > 0 && 'A value that may be secret is not shown, so move its key yourself.',
    pasted.length > 0 && 'Set:',
  ];
  const yaml = pasted.length > 0 ? [formatYaml(withSettings({}, pasted)).trimEnd()] : [];
  return [sentences.filter(Boolean).join(' '), ...yaml, ...byHand].join('\n');
}

/** A comment, so that it does no harm when it is pasted with the YAML. */
function describeMove(from: FieldPath, to: FieldPath, upgrade: Upgrade): string {
  const location = locateValue(upgrade.new.values, from);
  return `# Move ${formatPath(from)}${location ? ` (${formatLocation(location)})` : ''} to ${formatPath(to)}`;
}
