// Helm follows a `$ref` in values.schema.json wherever it leads: to any file on the machine, or to any host.
import type { Chart } from '../model/chart';
import type { NotChecked } from '../model/finding';
import { type Json, asObject, asString, isObject } from '../util/json';
import { scalarsOf } from '../util/path';
import { chartFileText, withFiles } from '../yaml/chart-values';

const SCHEMA = 'values.schema.json';
/** Where Helm takes a schema to lie, so a relative reference counts from the machine's root, not from the chart. */
const ROOT = `file:///${SCHEMA}`;
const REFERENCES = ['$ref', '$dynamicRef', '$recursiveRef', '$schema'];
const BUILT_IN = /^https?:\/\/json-schema\.org\/(?:draft[-/][\d-]+\/)?(?:schema|meta\/[\w-]+)$/;
const HOLDS_SCHEMAS = /^(?:definitions|\$defs|properties)$/;
/** Below these, a part that takes anything can make the whole refuse more. */
const NEGATING = /"(?:not|oneOf|if|maxContains|unevaluated\w+)"\s*:/;

export interface ConfinedChart {
  /** The same object, unless something was left out. */
  readonly chart: Chart;
  readonly notChecked: NotChecked[];
}

/** The chart without those parts of its schemas, and its subcharts', that lead to a file or, offline, to a host. */
export function confineSchemas(chart: Chart, offline: boolean): ConfinedChart {
  const own = confineOwnSchema(chart, offline);
  const below = chart.subcharts.map((subchart) => confineSchemas(subchart, offline));
  const notChecked = [own, ...below].flatMap((each) => each.notChecked);
  return {
    chart: notChecked.length > 0 ? { ...own.chart, subcharts: below.map((each) => each.chart) } : chart,
    notChecked,
  };
}

function confineOwnSchema(chart: Chart, offline: boolean): ConfinedChart {
  const text = chartFileText(chart, SCHEMA) ?? '';
  const schema = parsed(text);
  const inside = new Set([ROOT, ...identifiersIn(schema)]);
  const refused = new Set<string>();
  const confined = withoutReferences(schema, ROOT, (address) => {
    const isRefused = address.startsWith('file:') || (offline && /^https?:/.test(address));
    if (!isRefused || inside.has(address) || BUILT_IN.test(address)) return false;
    refused.add(address);
    return true;
  });
  if (refused.size === 0) return { chart, notChecked: [] };

  const isDropped = NEGATING.test(text);
  const what = `the values against ${isDropped ? '' : 'a part of '}the ${SCHEMA} of ${chart.name}`;
  const file = [...refused].find((address) => address.startsWith('file:'));
  const gap: NotChecked = file
    ? { what, why: `it refers to ${file}, and a chart may read no file outside itself; copy that part into the schema` }
    : { what, why: `it refers to ${[...refused][0]}, and this run is offline`, limit: 'not-given' };
  return { chart: withFiles(chart, { [SCHEMA]: JSON.stringify(isDropped ? {} : confined) }), notChecked: [gap] };
}

/** Helm refuses a schema that is no JSON, and says why. */
function parsed(text: string): Json {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return null;
  }
}

/** The addresses that a bundled schema gives to its own parts. */
function identifiersIn(schema: Json): string[] {
  const base = baseOf(schema, ROOT);
  const parts = scalarsOf(schema).filter(
    ([path]) =>
      /^\$?id$/.test(String(path.at(-1))) && [path[0], path.at(-3)].every((step) => HOLDS_SCHEMAS.test(String(step))),
  );
  return [base, ...parts.map(([, id]) => addressOf(asString(id) ?? '', base))];
}

function withoutReferences(node: Json, outer: string, isRefused: (address: string) => boolean): Json {
  if (Array.isArray(node)) return node.map((item) => withoutReferences(item, outer, isRefused));
  if (!isObject(node)) return node;
  const base = baseOf(node, outer);
  const references = REFERENCES.flatMap((keyword) => asString(node[keyword]) ?? []);
  if (references.some((reference) => !reference.startsWith('#') && isRefused(addressOf(reference, base)))) return {};
  return Object.fromEntries(
    Object.entries(node).map(([key, item = null]) => [key, withoutReferences(item, base, isRefused)]),
  );
}

function baseOf(node: Json, outer: string): string {
  const { $id, id } = asObject(node);
  return addressOf(asString($id) ?? asString(id) ?? '', outer);
}

function addressOf(reference: string, base: string): string {
  return URL.canParse(reference, base) ? new URL(reference, base).href.replace(/#.*/, '') : base;
}
