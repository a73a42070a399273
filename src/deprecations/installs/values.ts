import { posix } from 'node:path';
import { readValuesText } from '../../declarations/values';
import { type Chart, subchartUsesOf } from '../../model/chart';
import type { NotChecked } from '../../model/finding';
import { type Resource, describeResource } from '../../model/resource';
import { CheckError, attempt } from '../../util/errors';
import { type Json, asObject, isObject, stringsIn } from '../../util/json';
import type { Location, Origin } from '../../util/location';
import { type FieldPath, valueAt, withValueAt } from '../../util/path';
import type { Document, Install, WrittenValues } from '../inventory';

/** `oci://registry/charts/shop` and `repo/shop` are both the chart `shop`. `hints` tell more of where it is from. */
export function chartAt(reference: string, ...hints: (Json | undefined)[]): Pick<Install, 'chart' | 'source'> {
  return {
    chart: posix.basename(reference),
    source: stringsIn([reference, ...hints.map((hint) => hint ?? null)].flat()).join(' '),
  };
}

/** A chart at hand and its subcharts, each with its share of the values. */
export function installsOfChart(
  chart: Chart,
  values: readonly WrittenValues[],
  isOn: (subchart: string) => boolean = () => true,
): Install[] {
  const below = subchartUsesOf(chart)
    .filter(({ key }) => isOn(key))
    .flatMap(({ subchart, key }) =>
      installsOfChart(
        subchart,
        values.map((written) => valuesBelow(written, key)),
        isOn,
      ),
    );
  const { name, version, appVersion, metadata } = chart;
  return [{ ...chartAt(name, metadata.home, metadata.sources), version, appVersion, atHand: chart, values }, ...below];
}

/** Documents that the user says are values of a chart. */
export function installsOfDocuments(chart: string | undefined, documents: readonly Document[]): Install[] {
  return chart ? [{ chart, values: documents.map(valuesOfDocument) }] : [];
}

export function valuesOfDocument({ value, origin }: Document): WrittenValues {
  return { values: asObject(value), origin };
}

export function valuesBelow(written: WrittenValues, key: string): WrittenValues {
  return { ...written, values: asObject(valueAt(written.values, [key])), prefix: [...(written.prefix ?? []), key] };
}

/** The map of values at a path of an object. */
export function valuesIn(resource: Resource, path: FieldPath): WrittenValues[] {
  const values = valueAt(resource.body, path);
  return isObject(values) ? [{ values, origin: resource.origin, prefix: path, resource }] : [];
}

/** Values that an object holds as text. Where that is a template or has variables, it need not be YAML yet. */
export function valuesAsText(resource: Resource, text: string, origin: Origin, path: FieldPath = []): WrittenValues[] {
  const layers = attempt(() => readValuesText(text, origin, path));
  if (!(layers instanceof CheckError)) {
    return layers.map((layer) => ({ values: layer.values, origin: resource.origin && layer.origin, resource }));
  }
  const isTemplate = text.includes('${') || (resource.kind === 'ApplicationSet' && text.includes('{{'));
  return [
    unreadValues(`values in ${describeResource(resource)}`, {
      why: layers.message,
      limit: isTemplate ? 'undecidable' : undefined,
    }),
  ];
}

export function unreadValues(what: string, reason: Omit<NotChecked, 'what'>): WrittenValues {
  return { values: {}, unread: { what, ...reason } };
}

export const NOT_SCANNED = { why: 'it is not among what was scanned', limit: 'not-given' } as const;

/** What `--set key=value` sets; a list's index is left out. */
export function assigned(pair: string, location: () => Location | undefined, file = ''): WrittenValues {
  const [key = '', value = ''] = pair.split('=');
  const steps = key.replace(/\[\d+\].*/, '').split(/(?<!\\)\./);
  const values = withValueAt(
    {},
    steps.map((step) => step.replaceAll('\\.', '.')),
    value,
  );
  return { values, origin: { file, lineOf: () => location()?.line } };
}
