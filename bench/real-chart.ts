// The comparisons on two versions of a large public chart, which the caller provides.
import assert from 'node:assert';
import { cpSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scalarsOf, valueAt, withValueAt } from '../src/util/path';
import { formatYaml } from '../src/yaml/format';
import { parseYaml } from '../src/yaml/parse';
import { startCluster } from '../test/support/cluster';
import { temporaryFolder } from '../test/support/files';
import { HELM, succeed } from '../test/support/programs';
import { product } from './measure';

const helm = HELM.helm4;
const renders = (charts, ...flags) => ({
  commands: charts.map((chart) => [helm, 'template', 'shop', chart, '--include-crds', ...flags]),
});

export function diff(old, next) {
  return { work: product(['diff', old, next, '--release', 'shop']), against: renders([old, next]) };
}

/** A real bump with its owner's values. */
export function diffWithOwnersValues(old, next, values) {
  const flags = ['-f', values, '--api-versions', 'monitoring.coreos.com/v1'];
  return { work: product(['diff', old, next, '--release', 'shop', ...flags]), against: renders([old, next], ...flags) };
}

export async function upgrade(old, next) {
  const { env, stop } = await startCluster();
  await succeed(helm, ['install', 'shop', old, '--no-hooks'], { env });
  return {
    work: product(['upgrade', 'shop', next], { env }),
    against: { commands: [[helm, 'upgrade', 'shop', next, '--dry-run=server']], env },
    stop,
  };
}

/** Keys of kube-prometheus-stack that a copy of the new chart is made to stop reading. */
const LOST = {
  'prometheus.prometheusSpec.retention': '21d',
  'prometheus.prometheusSpec.enableAdminAPI': true,
  'alertmanager.alertmanagerSpec.replicas': 3,
  'prometheusOperator.revisionHistoryLimit': 4,
  'alertmanager.alertmanagerSpec.logLevel': 'debug',
};

function withKeysRenamed(original) {
  const next = temporaryFolder();
  cpSync(original, next, { recursive: true });
  const templates = readdirSync(join(next, 'templates'), { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  for (const file of templates.map((entry) => join(entry.parentPath, entry.name))) {
    const renamed = Object.keys(LOST).reduce(
      (text, key) => text.replace(new RegExp(`\\.Values\\.${key}\\b`, 'g'), '$&Moved'),
      readFileSync(file, 'utf8'),
    );
    writeFileSync(file, renamed);
  }

  return next;
}

function valuesFor(chart, count) {
  const lost = Object.entries(LOST).map(([key, value]) => [key.split('.'), value]);
  const entries = [...changedDefaults(chart, count - lost.length), ...lost];
  return entries.reduce((all, [path, value]) => withValueAt(all, path, value), {});
}

export function fixValues(old, original) {
  const next = withKeysRenamed(original);
  let text = '';
  for (let count = 150; text.split('\n').length <= 300; count += 10) text = formatYaml(valuesFor(old, count));
  const folder = temporaryFolder({ 'given.yaml': text, 'values.yaml': text });
  const file = join(folder, 'values.yaml');
  const verify = () => {
    const fixed = parseYaml(readFileSync(file, 'utf8'), file);
    for (const [key, value] of Object.entries(LOST)) assert.equal(valueAt(fixed, `${key}Moved`), value, key);
    // The next round has the same to do.
    writeFileSync(file, text);
  };
  return {
    work: product(['diff', old, next, '--release', 'shop', '-f', file, '--fix'], { verify }),
    against: renders([old, next], '-f', join(folder, 'given.yaml')),
  };
}

export function diffWithValues(old, original) {
  const next = withKeysRenamed(original);
  const flags = ['-f', join(temporaryFolder({ 'values.yaml': valuesFor(old, 100) }), 'values.yaml')];
  const verify = ({ findings }) => {
    const lost = findings.filter(({ surface, effect }) => surface === 'values' && effect === 'regression');
    assert.deepEqual(lost.map(({ path }) => path).sort(), Object.keys(LOST).sort());
  };
  return {
    work: product(['diff', old, next, '--release', 'shop', ...flags], { verify }),
    against: renders([old, next], ...flags),
  };
}

/** Booleans, numbers and texts from all over values.yaml, each set to something else. No component is switched off. */
function changedDefaults(chart, count) {
  const leaves = scalarsOf(parseYaml(readFileSync(join(chart, 'values.yaml'), 'utf8'), 'values.yaml'));
  const usable = leaves.filter(
    ([path, value]) =>
      value !== null &&
      value !== '' &&
      path.every((step) => typeof step === 'string') &&
      !(path.join('.') in LOST) &&
      !/^(enabled|create)$/.test(path.at(-1)),
  );
  const changed = (value) =>
    typeof value === 'boolean' ? !value : typeof value === 'number' ? value + 1 : `${value}x`;
  return Array.from({ length: count }, (_, index) => usable[Math.floor((index * usable.length) / count)]).map(
    ([path, value]) => [path, changed(value)],
  );
}
