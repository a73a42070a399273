import { createHash } from 'node:crypto';
import { type Chart, chartTree } from '../model/chart';
import { traitsOf } from '../model/chart-traits';
import { compareText } from '../util/collections';
import type { JsonObject } from '../util/json';
import { memoize } from '../util/memoize';
import { chartFileText } from '../yaml/chart-values';
import { steadyChartOf } from './templates/steady';

const IN_CRDS = /^crds\/.*\.(?:ya?ml|json)$/i;

/** The copy of a chart that probes render: light, and with nothing random in it. */
export function probeChartOf(chart: Chart): Chart {
  return steadyChartOf(lightChartOf(chart));
}

/** A template in the user's values is not made steady, nor one that is put together from strings. */
export function mayStillVary(chart: Chart, values: JsonObject): boolean {
  return traitsOf(chart).usesRandomness || JSON.stringify(values).includes('{{');
}

/** Without its schema a chart takes any marker, and without bulk that no value can change it renders sooner. */
export const lightChartOf = memoize((chart: Chart): Chart => {
  const templates = new Map(
    [...chart.files.keys()].filter(isTemplate).map((path) => [path, chartFileText(chart, path) ?? '']),
  );
  const readsCrds = [...templates.values()].some((text) => /Files\.\w+[ (]+(?!"(?!crds))/.test(text));
  const includesFiles = [...templates.values()].some((text) => /Template\.\w+|["/]templates\//.test(text));
  const files = [...chart.files].flatMap(([path, bytes]): [string, Uint8Array][] => {
    if (path === 'values.schema.json' || (IN_CRDS.test(path) && !readsCrds)) return [];
    const template = templates.get(path);
    if (template === undefined) return [[path, bytes]];
    const isReadByOthers = includesFiles || /\bdefine +["`]/.test(template);
    const edited = isReadByOthers ? template : withoutBulk(template);
    return [[path, edited === template ? bytes : Buffer.from(edited)]];
  });
  return { ...chart, files: new Map(files), subcharts: chart.subcharts.map(lightChartOf) };
});

function isTemplate(path: string): boolean {
  return path.startsWith('templates/');
}

/** An embedded file, such as a dashboard, can take a third of a render. Digests stand in for its long constants. */
function withoutBulk(template: string): string {
  const digestOf = (text: string): string => `x${createHash('sha256').update(text).digest('hex').slice(0, 16)}x`;
  return template.replace(/: [|>][-+]?\r?\n.{1000,}/g, (block) =>
    block.replace(/(?<=\{\{`)[^`\n]{200,}(?=`\}\})/g, digestOf),
  );
}

/** A stored chart often cannot render without its subcharts' named templates, so it borrows the new chart's. */
export function withHelpersOf(stored: Chart, lender: Chart): Chart {
  const subcharts = [...chartTree(lender)].slice(1).map((subchart, index): Chart => {
    const metadata = { apiVersion: 'v2', name: `borrowed-${index}`, version: '0.0.0', type: 'library' };
    const helpers = [...subchart.files].filter(([path]) => isTemplate(path) && path.includes('/_'));
    const files = new Map([...helpers, ['Chart.yaml', Buffer.from(JSON.stringify(metadata))]]);
    return { name: metadata.name, version: metadata.version, metadata, files, subcharts: [] };
  });
  return { ...stored, subcharts };
}

/** True only when the two certainly read their values alike. */
export function isSameChart(a: Chart, b: Chart): boolean {
  const sameFile = ([path, bytes]: [string, Uint8Array]): boolean =>
    Buffer.compare(bytes, b.files.get(path) ?? Buffer.of(0)) === 0;
  const [ours, theirs] = [a, b].map(({ subcharts }) => subcharts.toSorted((x, y) => compareText(x.name, y.name)));
  return (
    a.files.size === b.files.size &&
    a.subcharts.length === b.subcharts.length &&
    [...a.files].every(sameFile) &&
    (ours ?? []).every((subchart, index) => theirs?.[index] && isSameChart(subchart, theirs[index]))
  );
}
