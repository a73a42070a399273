import { posix } from 'node:path';
import { originAt, specOf } from '../../declarations/fields';
import { VALUES_PATH, type ValuesReference, readHelmRelease } from '../../declarations/flux/helm-release';
import { readReleaseChart } from '../../declarations/flux/release-chart';
import { readValuesText } from '../../declarations/values';
import { dataOf } from '../../kubernetes/keyed-data';
import type { Resource } from '../../model/resource';
import { objectsIn, stringsIn } from '../../util/json';
import { valueAt } from '../../util/path';
import type { Install, WrittenValues } from '../inventory';
import { Lookup, folderOf } from './lookup';
import { chartAt, valuesAsText, valuesIn } from './values';

export function helmReleaseInstalls(release: Resource, lookup: Lookup): Install[] {
  const { chart, chartRef, valuesFrom } = readHelmRelease(release);
  // A patch need not name the chart.
  if (!chart && !chartRef) return [];
  const { remote, template, reference, source, location } = readReleaseChart(release, (wanted, holder) =>
    lookup.referredTo(holder, wanted),
  );
  const name = remote?.name ?? template?.chart;
  if (!name) return [];
  return [
    {
      ...chartAt(name, reference.name, remote?.repository ?? (source && specOf(source).url)),
      version: remote?.version ?? template?.version,
      locate: () => release.origin && location(),
      values: [
        ...valuesFrom.flatMap((from) => referredValues(release, from, lookup)),
        ...valuesIn(release, VALUES_PATH),
      ],
    },
  ];
}

/** From a ConfigMap, or from the file that a kustomization in the same folder generates it from. */
function referredValues(release: Resource, reference: ValuesReference, lookup: Lookup): WrittenValues[] {
  const { kind, name, valuesKey: key, targetPath } = reference;
  if (kind !== 'ConfigMap' || targetPath) return [];
  const configMap = lookup.referredTo(release, reference);
  if (configMap) {
    const text = dataOf(configMap).get(key) ?? '';
    return valuesAsText(configMap, () => readValuesText(text, originAt(configMap), ['data', key]));
  }
  return lookup
    .documentsIn(folderOf(release))
    .flatMap(({ value }) => objectsIn(valueAt(value, 'configMapGenerator')))
    .flatMap((generator) => (generator.name === name ? stringsIn(generator.files) : []))
    .map((spelling) => spelling.split('='))
    .filter(([file = '']) => posix.basename(file) === key)
    .flatMap((parts) => lookup.valuesFile(posix.join(folderOf(release), parts.at(-1) ?? '')));
}
