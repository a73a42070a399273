// What the reports for CI systems need from the machine that they run on.
import { appendFileSync, existsSync } from 'node:fs';
import { relative, resolve, sep } from 'node:path';
import type { Report, Results } from '../model/report';
import { formatJobSummary } from '../report/markdown';
import type { FormatOptions } from '../report/options';
import { isInside, onFile, repositoryOf } from '../sources/files';
import { isChartFolder } from '../sources/helm/chart-files';
import { lazy } from '../util/memoize';

const root = lazy(() => repositoryOf('.') ?? resolve('.'));

/** Undefined for a file that a forge could not show: a pulled chart's template, or one outside the checkout. */
export function pathInRepository(file: string): string | undefined {
  return existsSync(file) && isInside(root(), file) ? relative(root(), file).replaceAll(sep, '/') : undefined;
}

/** Notes the new chart's folder, if `chart` names one, so that a finding in a template can be placed. */
export function withChartFolder(results: Results, chart: string, { repo }: { repo?: string }): Results {
  if (repo || !isChartFolder(chart)) return results;
  return { ...results, targets: results.targets.map((target) => ({ ...target, chartFolder: chart })) };
}

export function appendJobSummary(report: Report, options: FormatOptions): void {
  const file = process.env.GITHUB_STEP_SUMMARY;
  if (file) onFile(file, () => appendFileSync(file, formatJobSummary(report, options)));
}
