import type { DeprecationCatalog, Project } from '../model/catalog';
import { type Chart, chartTree } from '../model/chart';
import type { NotChecked } from '../model/finding';
import { CHART_REGISTRY_FILE, type ChartSign, type Entry, type RegistryFile } from '../model/registry';
import { CheckError } from '../util/errors';
import { objectsIn } from '../util/json';
import { lazy, memoize } from '../util/memoize';
import { type FieldPath, startsWithPath } from '../util/path';
import { chartFileText } from '../yaml/chart-values';
import type { Install } from './inventory';
import { parseRegistry } from './load';
import { stepsOf } from './patterns';
import { projectNamed, withRegistries } from './project';

/** A project that names no charts has one of its own name. */
export function chartSignOf(project: Project, chart: string): ChartSign | undefined {
  return (project.recognise.charts ?? [{ name: project.name }]).find(({ name }) => name === chart);
}

/** The sign that an install fits, unless its chart only shares the name. */
export function signOfInstall(project: Project, { chart, source = '', atHand }: Install): ChartSign | undefined {
  const sign = chartSignOf(project, chart);
  if (!sign || sign.notFrom?.some((word) => source.includes(word))) return undefined;
  const isVouchedFor = project.recognise.repositories?.some((repository) => source.includes(repository)) ?? true;
  return atHand && !isVouchedFor && buildsOn(project, atHand) ? undefined : sign;
}

/** Teams name their own chart after what it wraps, or after what reads the objects in it. Its version is theirs. */
function buildsOn({ recognise: { groups = [] } }: Project, chart: Chart): boolean {
  if (objectsIn(chart.metadata.dependencies).some(({ name }) => name === chart.name)) return true;
  const templates = [...chart.files.keys()].filter((path) => path.startsWith('templates/'));
  return templates.some((path) =>
    groups.some((group) => `\n${chartFileText(chart, path)}`.includes(`\napiVersion: ${group}/`)),
  );
}

const carriedBy = memoize((chart: Chart): RegistryFile | CheckError | undefined => {
  const text = chartFileText(chart, CHART_REGISTRY_FILE);
  if (text === undefined) return undefined;
  try {
    const file = parseRegistry(text, `${chart.name}/${CHART_REGISTRY_FILE}`);
    return { ...file, recognise: { charts: [{ name: chart.name }], ...file.recognise } };
  } catch (error) {
    if (error instanceof CheckError) return error;
    throw error;
  }
});

/** Adds the registry files that charts carry. A chart may speak for its own project, and not rewrite another's. */
export function withCarried(
  catalog: DeprecationCatalog,
  charts: readonly Chart[],
): { catalog: DeprecationCatalog; notChecked: NotChecked[] } {
  const files: RegistryFile[] = [];
  const notChecked: NotChecked[] = [];
  for (const chart of charts.flatMap((root) => [...chartTree(root)])) {
    const file = carriedBy(chart);
    if (!file) continue;
    const what = `the registry file of the chart ${chart.name}`;
    const known = file instanceof CheckError ? undefined : projectNamed(catalog.projects(), file.project);
    if (file instanceof CheckError) notChecked.push({ what, why: file.message, limit: 'undecidable' });
    else if (known && !chartSignOf(known, chart.name))
      notChecked.push({ what, why: `it is about ${known.title}, which has no such chart`, limit: 'undecidable' });
    else files.push(file);
  }
  if (files.length === 0) return { catalog, notChecked };
  const projects = lazy(() => withRegistries(catalog.projects(), [...files, ...catalog.userFiles]));
  return { catalog: { ...catalog, projects }, notChecked };
}

/** The entry that covers a key of a chart's values, or a key above it. Its `replacement` names the successor. */
export function valuesEntryOf(catalog: DeprecationCatalog, chart: Chart, key: FieldPath): Entry | undefined {
  return withCarried(catalog, [chart])
    .catalog.projects()
    .filter((project) => chartSignOf(project, chart.name))
    .flatMap((project) => project.entries)
    .find(({ surface, name }) => surface === 'values-key' && startsWithPath(key, stepsOf(name)));
}
