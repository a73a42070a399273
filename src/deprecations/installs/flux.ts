import { posix } from 'node:path';
import type { Resource } from '../../model/resource';
import { type JsonObject, asObject, asString, objectsIn, stringsIn } from '../../util/json';
import { locate } from '../../util/location';
import { valueAt } from '../../util/path';
import type { Install, WrittenValues } from '../inventory';
import { type Lookup, folderOf } from './lookup';
import { chartAt, valuesIn } from './values';

export function helmReleaseInstalls(release: Resource, lookup: Lookup): Install[] {
  const spec = asObject(release.body.spec);
  const referred = lookup.referredTo(release, asObject(spec.chartRef));
  const { body, origin } = referred ?? release;
  const holder = referred ? ['spec'] : ['spec', 'chart', 'spec'];
  const { chart, url, sourceRef } = asObject(valueAt(body, holder));
  const reference = asString(chart ?? url);
  if (!reference) return [];

  const versionPath = [
    ...holder,
    ...(url ? ['ref', valueAt(body, 'spec.ref.semver') ? 'semver' : 'tag'] : ['version']),
  ];
  const repository = lookup.referredTo(release, asObject(sourceRef));
  return [
    {
      ...chartAt(reference, asObject(sourceRef).name, valueAt(repository?.body, 'spec.url')),
      version: asString(valueAt(body, versionPath)),
      locate: () => locate(origin, versionPath),
      values: [
        ...objectsIn(spec.valuesFrom).flatMap((from) => valuesFrom(release, from, lookup)),
        ...valuesIn(release, ['spec', 'values']),
      ],
    },
  ];
}

/** From a ConfigMap, or from the file that a kustomization in the same folder generates it from. */
function valuesFrom(release: Resource, reference: JsonObject, lookup: Lookup): WrittenValues[] {
  if (reference.kind !== 'ConfigMap' || reference.targetPath) return [];
  const key = asString(reference.valuesKey) ?? 'values.yaml';
  const configMap = lookup.referredTo(release, reference);
  if (configMap) return valuesIn(configMap, ['data', key]);
  return lookup
    .documentsIn(folderOf(release))
    .flatMap(({ value }) => objectsIn(valueAt(value, 'configMapGenerator')))
    .flatMap((generator) => (generator.name === reference.name ? stringsIn(generator.files) : []))
    .map((spelling) => spelling.split('='))
    .filter(([name = '']) => posix.basename(name) === key)
    .flatMap((parts) => lookup.valuesFile(posix.join(folderOf(release), parts.at(-1) ?? '')));
}
