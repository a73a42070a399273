import { type Part, partsAt } from '../../kubernetes/pods';
import type { Resource } from '../../model/resource';
import { asObject, asString, stringsIn } from '../../util/json';
import { locate } from '../../util/location';
import { type FieldPath, valueAt } from '../../util/path';
import type { Install, WrittenValues } from '../inventory';
import type { Lookup } from './lookup';
import { assigned, chartAt, valuesIn } from './values';

export function applicationInstalls(resource: Resource, specPath: FieldPath, lookup: Lookup): Install[] {
  const spec = { value: asObject(valueAt(resource.body, specPath)), path: specPath };
  const single = { value: asObject(spec.value.source), path: [...specPath, 'source'] };
  return [single, ...partsAt(spec, ['sources'])].flatMap((source) => {
    const { chart, repoURL, targetRevision } = source.value;
    const reference = asString(chart) ?? /^oci:\/\/.+/.exec(asString(repoURL) ?? '')?.[0];
    if (!reference) return [];
    return [
      {
        ...chartAt(reference, repoURL),
        version: asString(targetRevision),
        locate: () => locate(resource.origin, [...source.path, 'targetRevision']),
        values: valuesOf(resource, source, lookup),
      },
    ];
  });
}

function valuesOf(resource: Resource, source: Part, lookup: Lookup): WrittenValues[] {
  // Only a file of another source, `$name/path`, can be the user's; the others lie in the chart.
  const files = stringsIn(valueAt(source.value, 'helm.valueFiles')).flatMap(
    (file) => /^\$[^/]+\/(.+)/.exec(file)?.[1] ?? [],
  );
  const parameters = partsAt(source, ['helm', 'parameters']).map(({ value, path }) =>
    assigned(
      `${asString(value.name)}=${asString(value.value)}`,
      () => locate(resource.origin, path),
      resource.origin?.file,
    ),
  );
  return [
    ...files.flatMap((file) => lookup.valuesFile(file)),
    ...['values', 'valuesObject'].flatMap((key) => valuesIn(resource, [...source.path, 'helm', key])),
    ...parameters.map((written) => ({ ...written, resource })),
  ];
}
