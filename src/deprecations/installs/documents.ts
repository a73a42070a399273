import { posix } from 'node:path';
import { partsAt } from '../../kubernetes/pods';
import { asObject, asString, stringsIn } from '../../util/json';
import { locate } from '../../util/location';
import type { Document, Install } from '../inventory';
import { type Lookup, fileNameOf, folderOf } from './lookup';
import { chartAt, valuesBelow, valuesOfDocument } from './values';

export function documentInstalls(document: Document, lookup: Lookup): Install[] {
  const name = fileNameOf(document);
  if (name === 'Chart.yaml') return dependencies(document, lookup);
  if (/^kustomization/i.test(name)) return listed(document, 'helmCharts', 'name', lookup);
  if (document.origin.file.includes('helmfile')) return listed(document, 'releases', 'chart', lookup);
  return namedAfterChart(document, lookup);
}

function isValuesFile(document: Document): boolean {
  return fileNameOf(document).includes('values');
}

function dependencies(document: Document, lookup: Lookup): Install[] {
  const files = lookup.documentsIn(folderOf(document)).filter(isValuesFile).map(valuesOfDocument);
  return partsAt({ value: asObject(document.value), path: [] }, ['dependencies']).map(({ value, path }) => {
    const name = asString(value.name) ?? '';
    return {
      ...chartAt(name, value.repository),
      version: asString(value.version),
      locate: () => locate(document.origin, [...path, 'version']),
      values: files.map((file) => valuesBelow(file, asString(value.alias) ?? name)),
    };
  });
}

/** A kustomization's `helmCharts`, or a helmfile's `releases`. */
function listed(document: Document, list: string, chartKey: string, lookup: Lookup): Install[] {
  const { value, origin } = document;
  return partsAt({ value: asObject(value), path: [] }, [list]).map((release) => {
    const { valuesFile = null, additionalValuesFiles = [], values = [], valuesInline, version, repo } = release.value;
    const files = stringsIn([valuesFile, additionalValuesFiles, values].flat());
    const inline = [
      { value: asObject(valuesInline), path: [...release.path, 'valuesInline'] },
      ...partsAt(release, ['values']),
    ];
    return {
      ...chartAt(asString(release.value[chartKey]) ?? '', repo),
      version: asString(version),
      locate: () => locate(origin, [...release.path, 'version']),
      values: [
        ...files.flatMap((file) => lookup.valuesFile(posix.join(folderOf(document), file))),
        ...inline.map((part) => ({ values: part.value, origin, prefix: part.path })),
      ],
    };
  });
}

/** `shop-values.yaml`, `values-shop.yaml` and `shop/values.yaml`, unless they are a chart's own defaults. */
function namedAfterChart(document: Document, lookup: Lookup): Install[] {
  if (!isValuesFile(document)) return [];
  const folder = folderOf(document);
  if (lookup.documentsIn(folder).some((other) => fileNameOf(other) === 'Chart.yaml')) return [];
  const stem = posix.parse(document.origin.file).name.replace(/[-_.]?values[-_.]?/, '');
  return [stem, posix.basename(folder)].map((chart) => ({
    chart,
    isGuess: true,
    values: [valuesOfDocument(document)],
  }));
}
