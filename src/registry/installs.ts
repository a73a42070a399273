import { posix } from 'node:path';
import { partsAt } from '../kubernetes/pods';
import type { Chart } from '../model/chart';
import { groupBy } from '../model/collections';
import { type JsonObject, asObject, asString, isObject, objectsIn, stringsIn } from '../model/json';
import { type Location, type Origin, locate } from '../model/location';
import { memoize } from '../model/memoize';
import { type FieldPath, valueAt, withValueAt } from '../model/path';
import { type Resource, groupKindOf } from '../model/resource';
import { embeddedDocuments } from './embedded';
import type { Document, Install, Inventory, TextFile, WrittenValues } from './inventory';
import { linesOf, wordsOf } from './uses/scripts';

/** The charts that an inventory installs, as far as its text shows without building or fetching anything. */
export const installsOf = memoize((inventory: Inventory): Install[] => {
  const finder = new Finder(inventory);
  return [
    ...(inventory.installs ?? []),
    ...inventory.resources.flatMap((resource) => finder.inResource(resource)),
    ...(inventory.documents ?? []).flatMap((document) => finder.inDocument(document)),
    ...(inventory.scripts ?? []).flatMap((script) => finder.inScript(script)),
  ];
});

/** A chart at hand and its subcharts, each with its share of the values. */
export function installsOfChart(
  chart: Chart,
  values: readonly WrittenValues[],
  isOn: (subchart: Chart) => boolean = () => true,
): Install[] {
  const below = chart.subcharts.filter(isOn).flatMap((subchart) => {
    const declared = objectsIn(chart.metadata.dependencies).filter(({ name }) => name === subchart.name);
    const keys = declared.length > 0 ? declared.map(({ alias }) => asString(alias) ?? subchart.name) : [subchart.name];
    return keys.flatMap((key) =>
      installsOfChart(
        subchart,
        values.map((written) => valuesBelow(written, key)),
        isOn,
      ),
    );
  });
  return [{ chart: chart.name, version: chart.version, appVersion: chart.appVersion, values }, ...below];
}

/** Documents that the user says are values of a chart. */
export function installsOfDocuments(chart: string | undefined, documents: readonly Document[]): Install[] {
  return chart ? [{ chart, values: documents.map(({ value, origin }) => ({ values: asObject(value), origin })) }] : [];
}

function valuesBelow(written: WrittenValues, key: string): WrittenValues {
  return { ...written, values: asObject(valueAt(written.values, [key])), prefix: [...(written.prefix ?? []), key] };
}

/** `oci://registry/charts/shop` and `repo/shop` are both `shop`. */
function chartNameOf(reference: string): string {
  return posix.basename(reference);
}

const VALUE_FLAG = /^(?:-f|--values|--set.*|--repo|--kubeconfig|--post-renderer)$/;

class Finder {
  readonly #byName: Map<string, Resource[]>;
  readonly #byFileName: Map<string, Document[]>;
  readonly #byFolder: Map<string, Document[]>;

  constructor({ resources, documents = [] }: Inventory) {
    this.#byName = groupBy(resources, ({ kind, name }) => `${kind}/${name}`);
    this.#byFileName = groupBy(documents, ({ origin }) => posix.basename(origin.file));
    this.#byFolder = groupBy(documents, ({ origin }) => posix.dirname(origin.file));
  }

  inResource(resource: Resource): Install[] {
    switch (groupKindOf(resource)) {
      case 'HelmRelease.helm.toolkit.fluxcd.io':
        return this.#helmRelease(resource);
      case 'Application.argoproj.io':
        return this.#application(resource, ['spec']);
      case 'ApplicationSet.argoproj.io':
        return this.#application(resource, ['spec', 'template', 'spec']);
      case 'Kustomization.kustomize.config.k8s.io':
        return resource.origin ? this.inDocument({ value: resource.body, origin: resource.origin }) : [];
      default:
        return [];
    }
  }

  inDocument(document: Document): Install[] {
    const name = posix.basename(document.origin.file);
    if (name === 'Chart.yaml') return this.#dependencies(document);
    if (/^kustomization/i.test(name)) return this.#listed(document, 'helmCharts', 'name');
    if (document.origin.file.includes('helmfile')) return this.#listed(document, 'releases', 'chart');
    return this.#namedAfterChart(document);
  }

  /** `helm upgrade shop repo/shop -f values.yaml --set a=b`, and its kin. */
  inScript({ file, text }: TextFile): Install[] {
    if (!text.includes('helm ')) return [];
    return linesOf(text, (line) => ({ file, line })).flatMap((line) => {
      const [, command] = /\bhelm (?:upgrade|install|template) ([^|;&]*)/.exec(line.text) ?? [];
      if (command === undefined) return [];
      const words = wordsOf(command.replace(/(?<=\s--[\w-]+)=/g, ' '));
      const argumentsOf = (flag: RegExp): string[] => words.filter((_, index) => flag.test(words[index - 1] ?? ''));
      const location = line.locate();
      const values = [
        ...argumentsOf(/^(?:-f|--values)$/).flatMap((path) => this.#valuesFile(posix.normalize(path))),
        ...argumentsOf(/^--set/).flatMap((list) => list.split(',').map((pair) => assigned(pair, location))),
      ];
      const chart = chartNameOf(
        words.find((word, index) => word.includes('/') && !VALUE_FLAG.test(words[index - 1] ?? '')) ?? '',
      );
      return [{ chart, version: argumentsOf(/^--version$/)[0], location, values }];
    });
  }

  #helmRelease(release: Resource): Install[] {
    const spec = asObject(release.body.spec);
    const source = this.#referredTo(release, asObject(spec.chartRef));
    const [chartPath, versionPath] = source
      ? source.kind === 'OCIRepository'
        ? ['spec.url', 'spec.ref.tag']
        : ['spec.chart', 'spec.version']
      : ['spec.chart.spec.chart', 'spec.chart.spec.version'];
    const { body, origin } = source ?? release;
    const chart = asString(valueAt(body, chartPath));
    if (!chart) return [];
    const referred = objectsIn(spec.valuesFrom).flatMap((reference) => {
      if (reference.kind !== 'ConfigMap' || reference.targetPath) return [];
      const key = asString(reference.valuesKey) ?? 'values.yaml';
      const configMap = this.#referredTo(release, reference);
      return configMap ? valuesIn(configMap, ['data', key]) : this.#generatedBeside(release, reference, key);
    });
    const version = asString(valueAt(body, versionPath) ?? valueAt(body, 'spec.ref.semver'));
    const values = [...referred, ...valuesIn(release, ['spec', 'values'])];
    return [{ chart: chartNameOf(chart), version, location: locate(origin, versionPath.split('.')), values }];
  }

  /** Namespaces are often added by a later build, so the nearest namesake stands in. */
  #referredTo(from: Resource, { kind, name }: JsonObject): Resource | undefined {
    const candidates = this.#byName.get(`${asString(kind)}/${asString(name)}`) ?? [];
    const folderOf = (resource: Resource): string => posix.dirname(resource.origin?.file ?? '');
    const near = candidates.filter((other) => folderOf(other) === folderOf(from));
    return [...near, ...candidates].find((other) => other.namespace === from.namespace) ?? near[0] ?? candidates[0];
  }

  /** The file that a kustomization's `configMapGenerator` in the same folder makes a ConfigMap's key from. */
  #generatedBeside({ origin }: Resource, reference: JsonObject, key: string): WrittenValues[] {
    const folder = posix.dirname(origin?.file ?? '');
    const kustomizations = [
      ...(this.#byFolder.get(folder) ?? []).map(({ value }) => value),
      ...(this.#byName.get('Kustomization/') ?? [])
        .filter((other) => posix.dirname(other.origin?.file ?? '') === folder)
        .map(({ body }) => body),
    ];
    return kustomizations
      .flatMap((value) => objectsIn(valueAt(value, 'configMapGenerator')))
      .flatMap((generator) => (generator.name === reference.name ? stringsIn(generator.files) : []))
      .map((spelling) => spelling.split('='))
      .filter(([name = '']) => posix.basename(name) === key)
      .flatMap((parts) => this.#valuesFile(posix.join(folder, parts.at(-1) ?? '')));
  }

  #application(resource: Resource, specPath: FieldPath): Install[] {
    const spec = { value: asObject(valueAt(resource.body, specPath)), path: specPath };
    const single = { value: asObject(spec.value.source), path: [...specPath, 'source'] };
    return [single, ...partsAt(spec, ['sources'])].flatMap(({ value, path }) => {
      const oci = asString(value.repoURL)?.startsWith('oci://') ? asString(value.repoURL) : undefined;
      const chart = asString(value.chart) ?? oci;
      if (!chart) return [];
      const files = stringsIn(valueAt(value, 'helm.valueFiles')).flatMap(
        (file) => /^\$[^/]+\/(.+)/.exec(file)?.[1] ?? [],
      );
      const values = [
        ...files.flatMap((file) => this.#valuesFile(file)),
        ...['values', 'valuesObject'].flatMap((key) => valuesIn(resource, [...path, 'helm', key])),
        ...partsAt({ value, path }, ['helm', 'parameters']).map((parameter) => ({
          ...assigned(
            `${asString(parameter.value.name)}=${asString(parameter.value.value)}`,
            locate(resource.origin, parameter.path),
          ),
          resource,
        })),
      ];
      const location = locate(resource.origin, [...path, 'targetRevision']);
      return [{ chart: chartNameOf(chart), version: asString(value.targetRevision), location, values }];
    });
  }

  /** A kustomization's `helmCharts`, or a helmfile's `releases`. */
  #listed({ value, origin }: Document, list: string, chartKey: string): Install[] {
    return partsAt({ value: asObject(value), path: [] }, [list]).map((release) => {
      const { valuesFile, additionalValuesFiles, values, valuesInline, version } = release.value;
      const files = stringsIn([valuesFile ?? null, additionalValuesFiles ?? [], values ?? []].flat());
      const inline = [
        { value: asObject(valuesInline), path: [...release.path, 'valuesInline'] },
        ...partsAt(release, ['values']),
      ];
      return {
        chart: chartNameOf(asString(release.value[chartKey]) ?? ''),
        version: asString(version),
        location: locate(origin, [...release.path, 'version']),
        values: [
          ...files.flatMap((file) => this.#valuesFile(posix.join(posix.dirname(origin.file), file))),
          ...inline.map((part) => ({ values: part.value, origin, prefix: part.path })),
        ],
      };
    });
  }

  #dependencies({ value, origin }: Document): Install[] {
    const files = (this.#byFolder.get(posix.dirname(origin.file)) ?? []).filter((file) => isValuesFile(file.origin));
    return partsAt({ value: asObject(value), path: [] }, ['dependencies']).map(({ value: dependency, path }) => {
      const chart = asString(dependency.name) ?? '';
      const values = files.map((file) =>
        valuesBelow({ values: asObject(file.value), origin: file.origin }, asString(dependency.alias) ?? chart),
      );
      return { chart, version: asString(dependency.version), location: locate(origin, [...path, 'version']), values };
    });
  }

  /** `shop-values.yaml`, `values-shop.yaml` and `shop/values.yaml`, unless they are a chart's own defaults. */
  #namedAfterChart({ value, origin }: Document): Install[] {
    const folder = posix.dirname(origin.file);
    const inChart = this.#byFolder.get(folder)?.some((other) => posix.basename(other.origin.file) === 'Chart.yaml');
    if (!isValuesFile(origin) || inChart) return [];
    const stem = posix.parse(origin.file).name.replace(/[-_.]?values[-_.]?/, '');
    return [stem, posix.basename(folder)].map((chart) => ({ chart, values: [{ values: asObject(value), origin }] }));
  }

  /** The scan may start above or below the folder that `path` counts from. */
  #valuesFile(path: string): WrittenValues[] {
    return (this.#byFileName.get(posix.basename(path)) ?? [])
      .filter(({ origin }) => `/${origin.file}`.endsWith(`/${path}`) || `/${path}`.endsWith(`/${origin.file}`))
      .map(({ value, origin }) => ({ values: asObject(value), origin }));
  }
}

function isValuesFile({ file }: Origin): boolean {
  return posix.basename(file).includes('values');
}

/** The values at a path of an object, written there as a map or as text. */
function valuesIn(resource: Resource, path: FieldPath): WrittenValues[] {
  const values = valueAt(resource.body, path);
  if (isObject(values)) return [{ values, origin: resource.origin, prefix: path, resource }];
  return embeddedDocuments(resource, path).map(({ value, origin }) => ({ values: asObject(value), origin, resource }));
}

/** What `--set key=value` sets; a list's index is left out. */
function assigned(pair: string, location: Location | undefined): WrittenValues {
  const [key = '', value = ''] = pair.split('=');
  const steps = key.replace(/\[\d+\].*/, '').split(/(?<!\\)\./);
  const values = withValueAt(
    {},
    steps.map((step) => step.replaceAll('\\.', '.')),
    value,
  );
  return { values, origin: location && { file: location.file, lineOf: () => location.line } };
}
