import { readApplication, sourcesAt } from '../../declarations/argocd/application';
import { helmSettings, splitValueFile } from '../../declarations/argocd/helm';
import { type ArgoSource, addressOf, locationInSource } from '../../declarations/argocd/source';
import type { Resource } from '../../model/resource';
import { asString, isObject } from '../../util/json';
import { locate } from '../../util/location';
import { type FieldPath, valueAt } from '../../util/path';
import type { Install, WrittenValues } from '../inventory';
import { Lookup } from './lookup';
import { assigned, chartAt, valuesAsText, valuesIn } from './values';

/** The charts of an Application, or of the template of one, whose spec lies at `specPath`. */
export function applicationInstalls(resource: Resource, specPath: FieldPath, lookup: Lookup): Install[] {
  return sourcesAt(resource, specPath).flatMap((source) => {
    const { chart } = addressOf(source);
    // Nothing says which chart lies at a path, so only a fault in its values counts.
    if (!chart) return { chart: '', values: valuesOf(resource, source, lookup).filter(({ unread }) => unread) };
    return {
      ...chartAt(chart.name, chart.repository),
      version: chart.version,
      locate: () => resource.origin && locationInSource(source, 'targetRevision'),
      values: valuesOf(resource, source, lookup),
    };
  });
}

function valuesOf(resource: Resource, source: ArgoSource, lookup: Lookup): WrittenValues[] {
  const settings = helmSettings(source, readApplication(resource).identity);
  // Only a file of another source can be the user's; the others lie in the chart.
  const files = settings.valueFiles.map(splitValueFile).filter(({ ref }) => ref);
  const parameters = settings.parameters.map(({ name, value, origin }) =>
    assigned(`${name}=${value}`, () => locate(origin), resource.origin?.file),
  );
  // `migrate` rewrites keys in a map, so those keep their path from the top of the document.
  const map = [...(source.path ?? []), 'helm', 'valuesObject'];
  const inline = isObject(valueAt(resource.body, map))
    ? valuesIn(resource, map)
    : valuesAsText(resource, asString(settings.values?.value) ?? '', settings.values?.origin ?? source.origin);
  return [
    ...files.flatMap(({ path }) => lookup.valuesFile(path)),
    ...inline,
    ...parameters.map((written) => ({ ...written, resource })),
  ];
}
