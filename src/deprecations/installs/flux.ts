import { posix } from 'node:path';
import { originAt, specOf } from '../../declarations/fields';
import { VALUES_PATH, type ValuesReference, readHelmRelease } from '../../declarations/flux/helm-release';
import { describeReference } from '../../declarations/flux/references';
import { readReleaseChart } from '../../declarations/flux/release-chart';
import { dataOf } from '../../kubernetes/keyed-data';
import type { Resource } from '../../model/resource';
import { ENCRYPTED, isEncrypted } from '../../model/sops';
import { objectsIn, stringsIn } from '../../util/json';
import { locate } from '../../util/location';
import { valueAt } from '../../util/path';
import type { Install, WrittenValues } from '../inventory';
import { Lookup, folderOf } from './lookup';
import { NOT_SCANNED, assigned, chartAt, unreadValues, valuesAsText, valuesIn } from './values';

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

/** From a ConfigMap or a Secret, or from the file that a kustomization in the same folder generates it from. */
function referredValues(release: Resource, reference: ValuesReference, lookup: Lookup): WrittenValues[] {
  const { valuesKey: key, targetPath, optional, path } = reference;
  const what = `values from ${describeReference(reference)}`;
  const holder = lookup.referredTo(release, reference);
  const text = holder && dataOf(holder).get(key);
  if (targetPath) {
    const value = reference.kind === 'ConfigMap' ? text : undefined;
    return [
      {
        ...assigned(`${targetPath}=${value ?? ''}`, () => locate(release.origin, path), release.origin?.file),
        resource: release,
      },
    ];
  }
  if (text !== undefined && isEncrypted(text)) return [unreadValues(what, ENCRYPTED)];
  if (holder && text !== undefined) {
    return valuesAsText(holder, text, originAt(holder), [
      valueAt(holder.body, ['stringData', key]) ? 'stringData' : 'data',
      key,
    ]);
  }
  const files = generatorFiles(release, reference, lookup);
  return files.length > 0 || optional ? files : [unreadValues(what, NOT_SCANNED)];
}

function generatorFiles(
  release: Resource,
  { kind, name, valuesKey }: ValuesReference,
  lookup: Lookup,
): WrittenValues[] {
  return lookup
    .documentsIn(folderOf(release))
    .flatMap(({ value }) => objectsIn(valueAt(value, kind === 'Secret' ? 'secretGenerator' : 'configMapGenerator')))
    .flatMap((generator) => (generator.name === name ? stringsIn(generator.files) : []))
    .map((spelling) => spelling.split('='))
    .filter(([file = '']) => posix.basename(file) === valuesKey)
    .flatMap((parts) => lookup.valuesFile(posix.join(folderOf(release), parts.at(-1) ?? '')));
}
