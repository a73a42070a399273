import { secretsOf } from '../../model/known-secrets';
import type { InertKey, Setting } from '../../model/values-evidence';
import { formatPath } from '../../util/path';
import { listKeys, withSettings } from '../../values/settings';
import { formatYaml } from '../../yaml/format';

export function mayBeSecret(setting: Setting): boolean {
  return secretsOf({ values: [withSettings({}, [setting])] }).inputs.some(({ secrets }) => secrets.length > 0);
}

/** How to get the keys' effect back, with the YAML to paste. */
export function remedyFor(keys: readonly InertKey[]): string {
  const moved = keys.flatMap(({ path, successor }) => (successor ? [{ from: path, ...successor }] : []));
  const switches = keys.flatMap(({ needsSwitch }) => (needsSwitch ? [{ path: needsSwitch, value: true }] : []));
  const stranded = keys.filter(({ successor, needsSwitch }) => !successor && !needsSwitch);
  if (stranded.length === keys.length)
    return "No key was found that takes over. See the chart's upgrade notes, then replace or remove what you set.";

  const pasted = moved.map((setting) =>
    mayBeSecret(setting) ? { ...setting, value: `<your value of ${formatPath(setting.from)}>` } : setting,
  );
  const proof = moved.every(({ samePlace }) => samePlace)
    ? 'reaches the same place'
    : 'is read, and is the likely successor';
  const sentences = [
    stranded.length > 0 && `No key was found that takes over from ${listKeys(stranded, 5)}.`,
    switches.length > 0 &&
      `${formatPath(switches[0]?.path ?? [])} is off by default, and a render with it on uses your values again.`,
    moved.length > 0 && `A render shows that ${moved.length === 1 ? listKeys(moved) : 'each key below'} ${proof}.`,
  ];
  const yaml = formatYaml(withSettings({}, [...switches, ...pasted]));
  return `${sentences.filter(Boolean).join(' ')} Set:\n${yaml.trimEnd()}`;
}
